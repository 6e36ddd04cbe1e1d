"""Settings come from the environment; docs/settings.md lists them."""

import os
import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

DATA_DIR = Path(os.environ.get("ONSCENE_DATA") or user_data_path("onscene")).expanduser().resolve()
SCRATCH_DIR = DATA_DIR / "scratch"
BROKER_DIR = DATA_DIR / "broker"
for folder in (DATA_DIR, SCRATCH_DIR, BROKER_DIR):
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _generated_key() -> str:
    path = DATA_DIR / "secret-key"
    with FileLock(DATA_DIR / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = os.environ.get("ONSCENE_SECRET_KEY") or _generated_key()
DEBUG = False

PUBLIC_URL = os.environ.get("ONSCENE_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("ONSCENE_URL must be an address with no path, like https://onscene.example.org")
_hosts = ["localhost", "127.0.0.1", "[::1]", _public.hostname or "", *os.environ.get("ONSCENE_HOSTS", "").split(",")]
ALLOWED_HOSTS = [host.strip() for host in _hosts if host.strip()]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _public.scheme == "https"
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # a container's health check does not pass through the proxy
    # Under a year, which browsers' preload lists demand, so that nobody else can put the name on one for good.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
# Cookies ignore the port, so Django's default names would clash with any other Django site on this machine.
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "onscene_session", "onscene_csrf"

_database_url = os.environ.get("DATABASE_URL", "")
if _database_url and urlsplit(_database_url).scheme not in ("postgres", "postgresql", "sqlite"):
    raise ImproperlyConfigured("DATABASE_URL must be an address like postgres://user:password@localhost/onscene")
DATABASES = {"default": dj_database_url.parse(_database_url or "sqlite://:memory:")}
if not _database_url:
    DATABASES["default"]["NAME"] = str(DATA_DIR / "onscene.sqlite3")
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # IMMEDIATE makes writers queue instead of failing. The journal stays a rollback journal, because
    # SQLite before 3.51.3 can corrupt a WAL that several processes write.
    DATABASES["default"]["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
else:
    DATABASES["default"]["OPTIONS"] = {"connect_timeout": 10, **DATABASES["default"].get("OPTIONS", {})}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = os.environ.get("REDIS_URL", "")
if REDIS_URL and urlsplit(REDIS_URL).scheme not in ("redis", "rediss"):
    raise ImproperlyConfigured("REDIS_URL must be an address like redis://localhost:6379/0")
CHANNEL_LAYERS: dict[str, Any] = {}
if REDIS_URL:
    # channels_redis waits 5 s for each message, which is also when redis-py gives up unless told otherwise.
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "webapp.jobs.layer.ForgivingLayer",
        "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 15}]},
    }

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "ninja",
    "webapp.accounts",
    "webapp.jobs",
    "webapp.cameras",
    "webapp.audit",
    "webapp.incidents",
    "webapp.analyses",
    "webapp.uploads",
    "webapp.review",
    "webapp.inbox",
    "webapp.reports",
    "webapp.catalog",
    "webapp.training",
    "webapp.upkeep",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.headers.PrivateHeaders",
    "webapp.outages.AnswerOutages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "webapp.urls"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
TIME_ZONE = "UTC"
USE_I18N = False

# A wheel carries static/ and templates/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATIC_DIR = _assets / "static"

_most_gb = os.environ.get("ONSCENE_MAX_UPLOAD_GB") or "16"
if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", _most_gb) or not float(_most_gb):
    raise ImproperlyConfigured("ONSCENE_MAX_UPLOAD_GB must be a number above 0, like 16")
MAX_UPLOAD_BYTES = round(float(_most_gb) * 1e9)
UPLOADS_DIR = DATA_DIR / "uploads"
MEDIA_ROOT = DATA_DIR / "media"
COPIES_DIR = DATA_DIR / "copies"  # of files that are stored in a bucket
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "webapp.storage.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
S3_URL = os.environ.get("ONSCENE_S3_URL", "")
if S3_URL:
    _s3 = re.fullmatch(r"(https?://[^/@]+)/([^/]+)/?(.*?)/?", S3_URL)
    if not _s3:
        raise ImproperlyConfigured("ONSCENE_S3_URL must end in a bucket's name, like https://s3.example.org/footage")
    # Without keys, boto3 would ask a cloud's metadata address for some.
    if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
        raise ImproperlyConfigured("ONSCENE_S3_URL needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    # Always a folder of its own, because a restore clears it.
    _options = {"endpoint_url": _s3[1], "bucket_name": _s3[2], "location": _s3[3] or "onscene"}
    STORAGES["default"] = {"BACKEND": "webapp.bucket.Bucket", "OPTIONS": _options}

_keep_days = os.environ.get("ONSCENE_KEEP_DAYS", "")
if not re.fullmatch(r"([1-9][0-9]{0,4})?", _keep_days):
    raise ImproperlyConfigured("ONSCENE_KEEP_DAYS must be a whole number above 0, or empty to keep everything")
KEEP_DAYS = int(_keep_days) if _keep_days else None

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "workers": {"level": "INFO"}},
}
