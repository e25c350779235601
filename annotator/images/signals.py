"""How images tell the apps above them. Both are sent inside the transaction of the change."""

from django.dispatch import Signal

# With `origin`, an ImageImport, and `labels`, a list of (image id, class id) to record as answers.
images_labelled = Signal()

# With `project` and `image_ids`: images that no answer mentions have moved to another role.
roles_changed = Signal()
