import shutil

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse

from annotator.core.outages import Outage

LEAST_FREE_BYTES = 16 * 2**20


def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": Outage.DATABASE}, status=503)
    if shutil.disk_usage(settings.SAMEKIND_HOME).free < LEAST_FREE_BYTES:
        return JsonResponse({"status": Outage.DISK}, status=503)
    return JsonResponse({"status": "ok"})
