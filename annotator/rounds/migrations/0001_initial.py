import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('projects', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='AuditRoster',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('image_ids', models.BinaryField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Body',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=500)),
                ('image_size', models.PositiveIntegerField()),
                ('trained', models.BooleanField(default=False)),
                ('folder', models.CharField(blank=True, max_length=500)),
                ('checksum', models.PositiveBigIntegerField(default=0)),
                ('active', models.BooleanField(default=False)),
                ('unreadable_ids', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='bodies', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='FeatureShard',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.CharField(max_length=500)),
                ('image_count', models.PositiveIntegerField()),
                ('body', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shards', to='rounds.body')),
            ],
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('kind', models.CharField(choices=[('quick', 'Quick'), ('deep', 'Deep')], max_length=10)),
                ('head', models.CharField(max_length=20)),
                ('class_ids', models.JSONField()),
                ('folder', models.CharField(blank=True, max_length=500)),
                ('pinned', models.BooleanField(default=False)),
                ('evidence_revision', models.PositiveBigIntegerField()),
                ('last_answer_id', models.PositiveBigIntegerField()),
                ('answer_count', models.PositiveIntegerField()),
                ('seconds_spent', models.FloatField()),
                ('money_spent', models.FloatField()),
                ('image_count', models.PositiveIntegerField()),
                ('device', models.CharField(max_length=100)),
                ('training_seconds', models.FloatField()),
                ('losses', models.JSONField(default=dict)),
                ('validation_pair_count', models.PositiveIntegerField(default=0)),
                ('validation_pair_accuracy', models.FloatField(null=True)),
                ('audit_outputs', models.BinaryField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('audit_roster', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='rounds.auditroster')),
                ('body', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='versions', to='rounds.body')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='versions', to='projects.project')),
            ],
        ),
        migrations.AddConstraint(
            model_name='body',
            constraint=models.UniqueConstraint(condition=models.Q(('active', True)), fields=('project',), name='one_active_body'),
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='numbered_once'),
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(condition=models.Q(('pinned', True)), fields=('project',), name='one_pinned_version'),
        ),
    ]
