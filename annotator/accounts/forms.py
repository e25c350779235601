from typing import Any

from django import forms
from django.contrib.auth import authenticate, password_validation
from django.contrib.auth.models import User
from django.http import HttpRequest

from annotator.accounts import throttle
from annotator.accounts.users import MAX_NAME_LENGTH, find_user, free_name
from annotator.core.errors import Refusal

THROTTLED = "throttled"


def _name_field(**options: Any) -> forms.CharField:
    attributes = {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
    return forms.CharField(
        label="Name", max_length=MAX_NAME_LENGTH, widget=forms.TextInput(attributes), **options
    )


def _password_field(label: str, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, max_length=1000, widget=widget, **options)


def _try_password(request: HttpRequest, name: str, password: str) -> User | None:
    if not throttle.admit(request, name):
        minutes = round(throttle.WINDOW.total_seconds() / 60)
        message = f"There have been too many tries. Wait {minutes} minutes, then try again."
        raise forms.ValidationError(message, code=THROTTLED)
    known = find_user(name)
    # An unknown name goes through the same slow check, so that timing does not tell which exist.
    user = authenticate(request, username=known.username if known else name, password=password)
    if not isinstance(user, User):
        return None
    throttle.forgive(name)
    return user


class SignInForm(forms.Form):
    username = _name_field()
    password = _password_field("Password", "current-password")
    user: User

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        user = _try_password(self.request, typed["username"], typed["password"])
        if user is None:
            raise forms.ValidationError("That name and password do not match.")
        self.user = user

    def get_user(self) -> User:
        return self.user


class NewPasswordForm(forms.Form):
    password = _password_field("New password", "new-password", help_text="At least 8 characters.")
    again = _password_field("The same again", "new-password")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> str:
        password_validation.validate_password(self.cleaned_data["password"], self.user)
        return self.cleaned_data["password"]

    def clean_again(self) -> str:
        again = self.cleaned_data["again"]
        if again != self.cleaned_data.get("password", again):
            raise forms.ValidationError("The two passwords differ.")
        return again


class ResetPasswordForm(NewPasswordForm):
    """Whoever knew the old password could have made tokens, so they go unless they are wanted."""

    keep_tokens = forms.BooleanField(
        label="Keep my API tokens",
        help_text="Otherwise they are revoked. Do not keep them if somebody else may have got in.",
        required=False,
    )
    disconnect = forms.BooleanField(
        label="Disconnect company sign-in",
        help_text="Do so if somebody else may have got in, as they could have connected theirs.",
        required=False,
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        # A first password is no reset.
        super().__init__(
            user, *args, initial={"keep_tokens": not user.has_usable_password()}, **kwargs
        )
        if not user.tokens.exists():
            del self.fields["keep_tokens"]
        if not user.company_identities.exists():
            del self.fields["disconnect"]


class ChangePasswordForm(NewPasswordForm):
    """Someone who came in by link has no password to give."""

    current = _password_field("Current password", "current-password")
    field_order = ["current"]

    def __init__(self, request: HttpRequest, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.request = request
        if not user.has_usable_password():
            del self.fields["current"]

    def clean_current(self) -> str:
        current = self.cleaned_data["current"]
        if not _try_password(self.request, self.user.username, current):
            raise forms.ValidationError("That is not your current password.")
        return current


class NewAccountForm(NewPasswordForm):
    username = _name_field(help_text="Letters, digits and @ . + - _, with no spaces.")
    field_order = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(User(), *args, **kwargs)
        self.fields["password"].label = "Password"

    def clean_username(self) -> str:
        try:
            self.user.username = free_name(self.cleaned_data["username"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return self.user.username


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, required=False)
