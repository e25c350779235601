import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('images', '0001_initial'),
        ('projects', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Rota',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='projects.project')),
                ('asked', models.PositiveBigIntegerField(default=0)),
                ('label_credit', models.FloatField(default=0)),
                ('audit_credit', models.FloatField(default=0)),
                ('planned', models.BooleanField(default=False)),
                ('settled', models.BooleanField(default=False)),
                ('notice', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='AnswerImport',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=500)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('noise_rate', models.FloatField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('created_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('image_import', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='images.imageimport')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answer_imports', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('rename_class', 'Rename Class'), ('merge_classes', 'Merge Classes'), ('remove_class', 'Remove Class'), ('exclude_images', 'Exclude Images'), ('restore_images', 'Restore Images'), ('exclude_person', 'Exclude Person'), ('restore_person', 'Restore Person'), ('ruling', 'Ruling')], max_length=20)),
                ('details', models.JSONField()),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('pair', 'Pairs: same class?'), ('label', 'Labels: name one image'), ('grid', 'Grids: which of these are the same class?')], max_length=10)),
                ('image_ids', models.JSONField()),
                ('key', models.CharField(max_length=200)),
                ('reason', models.CharField(choices=[('planned', 'Chosen by the model'), ('discovery', 'Looking for a class with no example'), ('recheck', 'An earlier answer was in doubt'), ('random', 'Chosen at random'), ('fallback', 'Asked while the model was busy'), ('requested', "On the owner's list"), ('audit', 'Measures accuracy'), ('validation', 'Compares models'), ('check', 'A check with a known answer'), ('second_opinion', 'A second opinion'), ('ruling', "A reviewer's ruling"), ('imported', 'Imported')], max_length=20)),
                ('lane', models.CharField(choices=[('planned', 'Planned'), ('requested', 'Requested'), ('validation', 'Validation'), ('personal', 'Personal')], max_length=10)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('leased', 'Leased'), ('closed', 'Closed')], default='waiting', max_length=10)),
                ('turn', models.PositiveBigIntegerField(default=0)),
                ('lease_expires_at', models.DateTimeField(null=True)),
                ('holder', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='questions', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Answer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('pair', 'Pairs: same class?'), ('label', 'Labels: name one image'), ('grid', 'Grids: which of these are the same class?')], max_length=10)),
                ('reason', models.CharField(choices=[('planned', 'Chosen by the model'), ('discovery', 'Looking for a class with no example'), ('recheck', 'An earlier answer was in doubt'), ('random', 'Chosen at random'), ('fallback', 'Asked while the model was busy'), ('requested', "On the owner's list"), ('audit', 'Measures accuracy'), ('validation', 'Compares models'), ('check', 'A check with a known answer'), ('second_opinion', 'A second opinion'), ('ruling', "A reviewer's ruling"), ('imported', 'Imported')], max_length=20)),
                ('outcome', models.CharField(choices=[('answered', 'Answered'), ('unusable', 'Unusable'), ('unsure', 'Unsure'), ('skipped', 'Skipped')], default='answered', max_length=10)),
                ('author_role', models.CharField(blank=True, choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('owner', 'Owner')], max_length=10)),
                ('imported_author', models.CharField(blank=True, max_length=200)),
                ('seconds', models.FloatField(null=True)),
                ('cost', models.FloatField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('retracted_at', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='answers', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='projects.project')),
                ('origin', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='answers', to='questions.answerimport')),
                ('question', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='answers', to='questions.question')),
            ],
        ),
        migrations.CreateModel(
            name='Statement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('claim', models.CharField(choices=[('same', 'Same'), ('different', 'Different'), ('one_of', 'One Of'), ('none_of', 'None Of'), ('unusable', 'Unusable')], max_length=10)),
                ('class_ids', models.JSONField(default=list)),
                ('answer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='statements', to='questions.answer')),
                ('image', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='statements', to='images.image')),
                ('other', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='statements_as_other', to='images.image')),
                ('overruled_by', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='overruled', to='questions.decision')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='statements', to='projects.project')),
            ],
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveBigIntegerField(null=True)),
                ('question', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='questions.question')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ExcludedPerson',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='excluded_people', to='projects.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('project', 'user'), name='excluded_once')],
            },
        ),
        migrations.AddIndex(
            model_name='question',
            index=models.Index(fields=['project', 'state', 'lane', 'id'], name='questions_q_project_409623_idx'),
        ),
        migrations.AddIndex(
            model_name='question',
            index=models.Index(fields=['project', 'key'], name='questions_q_project_2f06ad_idx'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['question', 'author'], name='questions_a_questio_ae51f2_idx'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['project', 'author', 'kind', 'id'], name='questions_a_project_2ddb45_idx'),
        ),
        migrations.AddIndex(
            model_name='answer',
            index=models.Index(fields=['project', 'author', 'retracted_at', 'outcome'], name='questions_a_project_388fe3_idx'),
        ),
        migrations.AddConstraint(
            model_name='answer',
            constraint=models.UniqueConstraint(condition=models.Q(('retracted_at', None)), fields=('question', 'author'), name='one_live_answer_each'),
        ),
        migrations.AddIndex(
            model_name='statement',
            index=models.Index(condition=models.Q(('other__isnull', False)), fields=['other'], name='pair_statements'),
        ),
        migrations.AddIndex(
            model_name='statement',
            index=models.Index(condition=models.Q(('overruled_by__isnull', False)), fields=['overruled_by'], name='overruled_statements'),
        ),
        migrations.AddConstraint(
            model_name='turn',
            constraint=models.UniqueConstraint(fields=('question', 'user'), name='one_turn_each'),
        ),
    ]
