import annotator.projects.models
import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('slug', models.SlugField(max_length=60, unique=True)),
                ('instructions', models.TextField(blank=True, max_length=10000)),
                ('is_demo', models.BooleanField(default=False, editable=False)),
                ('seed', models.BigIntegerField(default=annotator.projects.models.new_seed, editable=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('question_kinds', models.JSONField(default=annotator.projects.models.default_question_kinds)),
                ('label_share', models.FloatField(default=0.1, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('random_pair_share', models.FloatField(default=0, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('check_share', models.FloatField(default=0.05, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.5)])),
                ('audit_size', models.PositiveIntegerField(default=100, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100000)])),
                ('allow_new_classes', models.BooleanField(default=True)),
                ('labellers', models.CharField(choices=[('everyone', 'Everyone'), ('audit_by_reviewers', 'Everyone, but only reviewers name audit images'), ('reviewers', 'Only reviewers and owners')], default='everyone', max_length=20)),
                ('private', models.BooleanField(default=False)),
                ('body', models.CharField(default=annotator.projects.models.default_body, max_length=500)),
                ('image_size', models.PositiveIntegerField(default=112, validators=[django.core.validators.MinValueValidator(16), django.core.validators.MaxValueValidator(1024)])),
                ('head', models.CharField(choices=[('marginal', 'Marginal likelihood'), ('cross_entropy', 'Cross-entropy'), ('hinge', 'Hinge'), ('grrm', 'GRRM')], default='marginal', max_length=20)),
                ('flips', models.BooleanField(default=True)),
                ('deep_minutes', models.FloatField(default=5, validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1440)])),
                ('currency', models.CharField(default='$', max_length=4)),
                ('hourly_rate', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('reviewer_hourly_rate', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('pair_price', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('label_price', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('grid_price', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('budget', models.FloatField(blank=True, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000000000.0)])),
                ('target_accuracy', models.FloatField(default=0.9, validators=[django.core.validators.MinValueValidator(0.01), django.core.validators.MaxValueValidator(1)])),
                ('lead_measure', models.CharField(choices=[('accuracy', 'Accuracy'), ('balanced', 'Balanced accuracy')], default='accuracy', max_length=20)),
            ],
        ),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='projects.project')),
                ('image_count', models.PositiveIntegerField(default=0)),
                ('answer_count', models.PositiveIntegerField(default=0)),
                ('seconds_spent', models.FloatField(default=0)),
                ('money_spent', models.FloatField(default=0)),
                ('evidence_revision', models.PositiveBigIntegerField(default=0)),
                ('classes_revision', models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('owner', 'Owner')], max_length=10)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='one_role_each')],
            },
        ),
        migrations.CreateModel(
            name='ImageClass',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('retired', models.BooleanField(default=False)),
                ('proposed', models.BooleanField(default=False)),
                ('example_image_id', models.BigIntegerField(null=True)),
                ('merged_into', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.imageclass')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='classes', to='projects.project')),
            ],
            options={
                'constraints': [models.UniqueConstraint(condition=models.Q(('retired', False)), fields=('project', 'name'), name='one_name_each')],
            },
        ),
    ]
