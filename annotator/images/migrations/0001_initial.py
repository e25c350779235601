import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('jobs', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='ErasedImage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(max_length=64)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='erased_images', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='ImageImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=500)),
                ('source', models.TextField(blank=True)),
                ('labels', models.CharField(choices=[('none', 'Nothing: ignore them'), ('folders', 'Folders are classes: learn from them'), ('truth', 'Folders are classes: use them only to measure accuracy'), ('references', 'Each file is a reference image, named after its class')], default='none', max_length=10)),
                ('class_level', models.SmallIntegerField(blank=True, null=True)),
                ('subject_level', models.SmallIntegerField(blank=True, null=True)),
                ('has_subject_table', models.BooleanField(default=False)),
                ('file_count', models.PositiveIntegerField(default=0)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='jobs.job')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='imports', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Image',
            fields=[
                ('id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('sha256', models.CharField(max_length=64)),
                ('path', models.TextField()),
                ('format', models.CharField(blank=True, max_length=10)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('subject', models.CharField(blank=True, max_length=500)),
                ('role', models.CharField(choices=[('pool', 'Pool'), ('validation', 'Validation'), ('audit', 'Audit')], max_length=10)),
                ('is_reference', models.BooleanField(default=False)),
                ('excluded', models.BooleanField(default=False)),
                ('named_class', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.imageclass')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='images', to='projects.project')),
                ('true_class', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='projects.imageclass')),
                ('origin', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='images', to='images.imageimport')),
            ],
        ),
        migrations.CreateModel(
            name='FileNote',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('text', models.TextField()),
                ('image', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='images.image')),
                ('origin', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='images.imageimport')),
            ],
        ),
        migrations.CreateModel(
            name='ImagePath',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('fingerprint', models.BigIntegerField(db_index=True)),
                ('image', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='paths', to='images.image')),
            ],
        ),
        migrations.CreateModel(
            name='UploadedPiece',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('file_size', models.PositiveBigIntegerField()),
                ('offset', models.PositiveBigIntegerField()),
                ('size', models.PositiveBigIntegerField()),
                ('sha256', models.CharField(max_length=64)),
                ('origin', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pieces', to='images.imageimport')),
            ],
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'role', 'id'], name='images_imag_project_91c938_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'id'], name='images_imag_project_e357b0_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(fields=['project', 'subject', 'role'], name='images_imag_project_d9fe88_idx'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('true_class__isnull', False)), fields=['project', 'role', 'id', 'true_class'], name='images_with_truth'),
        ),
        migrations.AddIndex(
            model_name='image',
            index=models.Index(condition=models.Q(('excluded', True)), fields=['project', 'id'], name='excluded_images'),
        ),
        migrations.AddConstraint(
            model_name='image',
            constraint=models.UniqueConstraint(fields=('project', 'sha256'), name='one_image_for_same_bytes'),
        ),
        migrations.AddConstraint(
            model_name='imagepath',
            constraint=models.UniqueConstraint(fields=('image', 'path'), name='each_path_once'),
        ),
    ]
