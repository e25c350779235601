"""What to tell someone whose file is not an image that we read."""

NOT_AN_IMAGE = "Not a JPEG, PNG, WebP, GIF, BMP, TIFF, AVIF, HEIC or PNM image."
VIDEO = (
    "This is a video. An import takes its frames if you give it a rate (--frame-rate). To save "
    "them as images yourself: ffmpeg -i clip.mp4 -vf fps=1 clip/%05d.jpg"
)
DICOM = (
    "This is a DICOM file. Convert it to PNG with the window that your readers use, and use the "
    "patient as the subject: dcmj2pnm +on +Wi 1 scan.dcm scan.png"
)
CAMERA_RAW = "This is a camera's raw file. Export it as JPEG or TIFF from a photo editor."
DOCUMENT = "This is a PDF. Save its pages as images: pdftoppm -png document.pdf page"
DRAWING = "This is a vector drawing. Export it as PNG."
ARCHIVE = "This is an archive inside another folder or archive. Import it on its own."
OTHER_ARCHIVE = "Only zip and tar archives can be read. Unpack this one and import the folder."

_SUFFIXES = {
    VIDEO: ".mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .mts .m2ts .3gp .flv",
    DICOM: ".dcm .dicom",
    CAMERA_RAW: ".cr2 .cr3 .nef .arw .dng .orf .raf .rw2 .pef",
    DOCUMENT: ".pdf",
    DRAWING: ".svg .eps .ai",
    ARCHIVE: ".zip .tar .tgz .gz .bz2 .xz",
    OTHER_ARCHIVE: ".rar .7z",
}
_BY_SUFFIX = {suffix: text for text, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_SIGNATURES = (
    (128, b"DICM", DICOM),
    (4, b"ftypcrx", CAMERA_RAW),
    (4, b"ftyphei", None),
    (4, b"ftypmif", None),
    (4, b"ftypavi", None),
    (4, b"ftyp", VIDEO),
    (8, b"AVI ", VIDEO),
    (0, b"\x1a\x45\xdf\xa3", VIDEO),
    (0, b"%PDF", DOCUMENT),
    (0, b"version https://git-lfs", "This is a Git LFS pointer. Fetch the image: git lfs pull"),
)


def suffix_of(path: str) -> str:
    _, dot, ending = path.rpartition(".")
    return dot and dot + ending.lower()


def advice_for_name(path: str) -> str | None:
    return _BY_SUFFIX.get(suffix_of(path))


def is_video_name(path: str) -> bool:
    return advice_for_name(path) == VIDEO


def advice_for_content(data: bytes) -> str | None:
    for offset, signature, text in _SIGNATURES:
        if data.startswith(signature, offset):
            return text
    return None
