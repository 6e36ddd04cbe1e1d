import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

NOTE_USE_EVERY = timedelta(hours=1)  # any oftener, and each request that only reads would queue for a write


class Team(models.Model):
    name = models.CharField(max_length=80, unique=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractBaseUser):
    class Role(models.TextChoices):
        COORDINATOR = "coordinator"
        ADMIN = "admin"

    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    team = models.ForeignKey(Team, models.PROTECT, related_name="users")
    role = models.CharField(max_length=20, choices=Role, default=Role.COORDINATOR)
    is_active = models.BooleanField(default=True)

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = "username"

    @property
    def is_admin(self) -> bool:
        return self.role == self.Role.ADMIN


class Token(models.Model):
    """An API token. Only its digest is kept, so a copy of the database grants no access."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=80, default="Command line")
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str = "Command line") -> str:
        secret = f"onscene_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=_digest(secret))
        return secret

    @classmethod
    def owner_of(cls, secret: str) -> User | None:
        token = cls.objects.filter(digest=_digest(secret), user__is_active=True).select_related("user").first()
        if token is None:
            return None
        if token.used_at is None or token.used_at < timezone.now() - NOTE_USE_EVERY:
            cls.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.user


class Guess(models.Model):
    """A password that was tried lately and is not known to be right."""

    # Keyed digests: people type their password into the name field by mistake.
    name_digest = models.CharField(max_length=64, db_index=True)
    address_digest = models.CharField(max_length=64, db_index=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "guesses"

    def __str__(self) -> str:
        return f"Guess {self.pk}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
