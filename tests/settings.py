import atexit
import os
import shutil
import tempfile

os.environ["SAMEKIND_HOME"] = tempfile.mkdtemp(prefix="samekind-tests-")
atexit.register(shutil.rmtree, os.environ["SAMEKIND_HOME"], ignore_errors=True)
# Tests reach no server but those that they start, and use nobody's credentials.
FOREIGN = ("REDIS_URL", "DATABASE_URL", "SAMEKIND_URL", "SAMEKIND_HOST", "SAMEKIND_S3_", "AWS_")
FOREIGN += ("SAMEKIND_OIDC_", "SAMEKIND_METRICS_", "SAMEKIND_SOURCE_S3_", "SAMEKIND_CACHE_MB")
for variable in [name for name in os.environ if name.startswith(FOREIGN)]:
    del os.environ[variable]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
os.environ["SAMEKIND_BODY"] = "tiny"
os.environ.pop("SAMEKIND_STRONG_BODY", None)
os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and their arrays are small
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES, SAMEKIND_HOME  # noqa: E402

# A file, as in the product, so that threads and subprocesses see the same database.
DATABASES["default"]["TEST"] = {"NAME": str(SAMEKIND_HOME / "samekind.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise every test client lists all static files again
