from django.urls import path

from annotator.exchange import api, views

PAGE = "projects/<slug:slug>/"
API = "api/v1/projects/<slug:slug>/"

app_name = "exchange"
urlpatterns = [
    path(f"{PAGE}export/", views.export_page, name="export"),
    path(f"{PAGE}export/<int:id>/confirm/", views.confirm_export, name="confirm-export"),
    path(f"{PAGE}import/answers/", views.import_page, name="import-answers"),
    path(f"{PAGE}import/answers/<int:id>/", views.import_report, name="import-report"),
    path(f"{PAGE}import/answers/undo/<int:id>/", views.undo, name="undo-import"),
    path(f"{API}answer-imports/", api.AnswerImportsView.as_view(), name="api-answer-imports"),
    path(f"{API}exports/", api.ExportsView.as_view(), name="api-exports"),
    path(f"{API}exports/<int:id>/", api.ExportView.as_view(), name="api-export"),
    path(f"{API}exports/<int:id>/zip/", api.DownloadView.as_view(), name="download"),
    path(
        f"{API}exports/<int:id>/table/",
        api.DownloadView.as_view(table_only=True),
        name="download-table",
    ),
]
