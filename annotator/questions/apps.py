from django.apps import AppConfig


class QuestionsConfig(AppConfig):
    name = "annotator.questions"

    def ready(self) -> None:
        from annotator.images.signals import images_labelled, roles_changed
        from annotator.projects.revisions import evidence_changed
        from annotator.questions.import_events import record_import_labels, withdraw_moved_images
        from annotator.questions.queue import reopen_for_new_images

        evidence_changed.connect(reopen_for_new_images)
        images_labelled.connect(record_import_labels)
        roles_changed.connect(withdraw_moved_images)
