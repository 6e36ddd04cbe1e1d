from datetime import timedelta

from django.conf import settings

MAX_PART_BYTES = 64 * 1024 * 1024
FORM_FIELDS_BYTES = 64 * 1024  # room beside the file in a multipart body
SPARE_DISK_BYTES = 256 * 1024 * 1024  # an upload that filled the disk would stop the database too
ABANDONED_AFTER = timedelta(days=2)  # somebody in the field may be out of reach overnight


def file_too_large() -> str:
    return f"The file is larger than the {settings.MAX_UPLOAD_BYTES / 1e9:g} GB that this server accepts."
