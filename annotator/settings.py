"""Django settings. Users configure SameKind through the environment: see docs/reference.md."""

import os
from importlib.util import find_spec
from pathlib import Path

from django.utils.functional import lazy

from annotator.core import backends, home
from annotator.core.hosts import allowed_hosts, is_loopback
from training.bodies.names import DEFAULT_BACKBONE, STRONG_BACKBONE


def _package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is not installed"
    return Path(spec.origin).parent


SAMEKIND_HOME = home.location()
# The address that the web server listens on. `start` and `serve` set it from --host.
SAMEKIND_HOST = os.environ.get("SAMEKIND_HOST", "127.0.0.1")
SAMEKIND_LOCAL_ONLY = is_loopback(SAMEKIND_HOST)
# The address that people type, where a proxy stands in front.
SAMEKIND_URL = os.environ.get("SAMEKIND_URL", "").rstrip("/")
SAMEKIND_BODY = os.environ.get("SAMEKIND_BODY", DEFAULT_BACKBONE)
SAMEKIND_STRONG_BODY = os.environ.get("SAMEKIND_STRONG_BODY") or STRONG_BACKBONE
# Whoever names a body, and no stronger one to follow it, gets just that body.
SAMEKIND_AUTOMATIC_BODY = (
    bool(os.environ.get("SAMEKIND_STRONG_BODY")) or "SAMEKIND_BODY" not in os.environ
)
REDIS_URL = os.environ.get("REDIS_URL", "")
SAMEKIND_METRICS_TOKEN = os.environ.get("SAMEKIND_METRICS_TOKEN", "").strip()
SAMEKIND_OIDC_ISSUER = os.environ.get("SAMEKIND_OIDC_ISSUER", "").strip().rstrip("/")
SAMEKIND_OIDC_CLIENT_ID = os.environ.get("SAMEKIND_OIDC_CLIENT_ID", "").strip()
SAMEKIND_OIDC_CLIENT_SECRET = os.environ.get("SAMEKIND_OIDC_CLIENT_SECRET", "").strip()
SAMEKIND_OIDC_DOMAINS = (
    os.environ.get("SAMEKIND_OIDC_DOMAINS", "").lower().replace(",", " ").split()
)
SAMEKIND_USES_S3 = bool(os.environ.get("SAMEKIND_S3_BUCKET"))

DEBUG = False
# Lazy, so that commands which need no data folder do not create one.
SECRET_KEY = os.environ.get("SAMEKIND_SECRET_KEY") or lazy(home.secret_key, str)()

ALLOWED_HOSTS = allowed_hosts(SAMEKIND_HOST, SAMEKIND_URL)
CSRF_TRUSTED_ORIGINS = [SAMEKIND_URL] if SAMEKIND_URL else []
if SAMEKIND_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annotator.accounts",
    "annotator.projects",
    "annotator.jobs",
    "annotator.images",
    "annotator.questions",
    "annotator.groups",
    "annotator.knowledge",
    "annotator.image_imports",
    "annotator.rounds",
    "annotator.predictions",
    "annotator.reports",
    "annotator.gallery",
    "annotator.exchange",
    "annotator.team",
    "annotator.review",
    "annotator.erasing",
    "annotator.demo",
    "annotator.integrations",
    "annotator.backups",
    "annotator.server",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotator.server.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.server.middleware.log_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.accounts.interrupted.return_to_forms",
    "annotator.server.middleware.ExplainOutages",
]

ROOT_URLCONF = "annotator.urls"
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "projects:list"
LOGOUT_REDIRECT_URL = "accounts:sign-in"
# Browsers share cookies between ports, so the default name would clash with other local apps.
SESSION_COOKIE_NAME = "samekind_session"
SESSION_COOKIE_AGE = 90 * 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_package_folder("frontend") / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    _package_folder("frontend") / "static",
    ("plotly", _package_folder("plotly") / "package_data"),
]
# Served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
# Modules import each other by plain name, so a browser must check each for a newer version.
WHITENOISE_MAX_AGE = 0
MEDIA_ROOT = SAMEKIND_HOME / "files"
STORAGES = {
    "default": backends.file_storage(os.environ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

DATABASES = {"default": backends.database(os.environ, SAMEKIND_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["annotator.core.bounded.JSONParser"],
    "DEFAULT_PAGINATION_CLASS": "annotator.core.api.KeysetPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotator.core.api.exception_handler",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SameKind API",
    "VERSION": "1",
    "DESCRIPTION": "Send `Authorization: Token …`, with a token from `samekind token NAME`.",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "JobState": "annotator.jobs.models.JobState",
        "LeaseStateEnum": "annotator.asking.serializers.STATES",
        "QuestionKind": "annotator.asking.serializers.KIND_NAMES",
    },
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s [%(process)d] %(name)s: %(message)s"}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotator": {"level": os.environ.get("SAMEKIND_LOG_LEVEL", "WARNING").upper()},
        # Replacing Django's own handlers stops it from trying to mail each error.
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
