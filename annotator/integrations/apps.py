from django.apps import AppConfig


class IntegrationsConfig(AppConfig):
    name = "annotator.integrations"

    def ready(self) -> None:
        from annotator.integrations.webhooks.sending import start_sending
        from annotator.jobs.recovery import swept

        swept.connect(start_sending)
