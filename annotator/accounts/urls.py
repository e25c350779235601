from django.contrib.auth.views import LogoutView
from django.urls import path

from annotator.accounts import account, company, sign_in

app_name = "accounts"
urlpatterns = [
    path("sign-in/", sign_in.SignInView.as_view(), name="sign-in"),
    path("sign-in/<slug:secret>/", sign_in.open_sign_in_link, name="sign-in-link"),
    path("company/", company.begin, name="company"),
    path("company/return/", company.finish, name="company-return"),
    path("set-password/<slug:secret>/", sign_in.open_password_link, name="password-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("account/", account.account, name="account"),
    path("account/tokens/", account.make_token, name="make-token"),
    path("account/tokens/<int:id>/revoke/", account.revoke_token, name="revoke-token"),
]
