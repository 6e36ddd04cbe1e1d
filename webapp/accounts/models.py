import hashlib
import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models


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


class Token(models.Model):
    """An API token. Only its digest is kept, so a copy of the database grants no access."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Token {self.pk}"

    @classmethod
    def issue(cls, user: User) -> str:
        secret = f"onscene_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, digest=_digest(secret))
        return secret

    @staticmethod
    def owner_of(secret: str) -> User | None:
        return User.objects.filter(tokens__digest=_digest(secret), is_active=True).first()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
