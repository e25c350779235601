from django import forms

from annotator.projects.models import Role

ROLES = "Annotators answer. Reviewers also see results and settle conflicts. Owners do everything."


class InvitationForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=100, required=False)
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLES)


class MemberForm(forms.Form):
    username = forms.CharField(label="Their name here", max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
