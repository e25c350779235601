openapi: 3.0.3
info:
  title: SameKind API
  version: '1'
  description: 'Send `Authorization: Token …`, with a token from `samekind token NAME`.'
paths:
  /api/v1/jobs/{id}/:
    get:
      operationId: jobs_retrieve
      description: A background job's progress.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
    delete:
      operationId: jobs_destroy
      description: Cancel a job.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - jobs
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/:
    get:
      operationId: projects_list
      description: Your projects. Whoever makes one owns it.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProjectList'
          description: ''
    post:
      operationId: projects_create
      description: Your projects. Whoever makes one owns it.
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProjectRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
          description: ''
  /api/v1/projects/{slug}/:
    get:
      operationId: projects_retrieve
      description: A project. Annotators get no prices or training settings.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
          description: ''
    patch:
      operationId: projects_partial_update
      description: Change settings. `classes` is the whole list; once there are answers
        it can only grow.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedProjectRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Project'
          description: ''
  /api/v1/projects/{slug}/answer-imports/:
    post:
      operationId: projects_answer_imports_create
      description: Import or preview a table in the background. The job's result is
        the report.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/AnswerUploadRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/body/:
    get:
      operationId: projects_body_retrieve
      description: The pretrained model in use, and how far another has come.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyStatus'
          description: ''
    post:
      operationId: projects_body_create
      description: Switch to this one, with no trial. The present one works until
        it is ready.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BodyChoiceRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyStatus'
          description: ''
    delete:
      operationId: projects_body_destroy
      description: Call off any other model, and keep the present one.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyStatus'
          description: ''
  /api/v1/projects/{slug}/body/comparison/:
    get:
      operationId: projects_body_comparison_retrieve
      description: The comparison of pretrained models that is under way, or else
        the last one.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyComparison'
          description: ''
    post:
      operationId: projects_body_comparison_create
      description: Start one. To cancel it, delete its job.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ComparisonChoiceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyComparison'
          description: ''
  /api/v1/projects/{slug}/body/strong/:
    post:
      operationId: projects_body_strong_create
      description: Accept the strong model, or try it again now. It has to pass its
        trial.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BodyStatus'
          description: ''
  /api/v1/projects/{slug}/capture-subjects/:
    post:
      operationId: projects_capture_subjects_create
      description: Give imported images that have no subject one from their capture
        time and camera.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CaptureSubjectsRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/CaptureSubjectsRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/certificate/:
    get:
      operationId: projects_certificate_retrieve
      description: How near the labels are to the project's goal, and the proof once
        there is one.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Certificate'
          description: ''
    post:
      operationId: projects_certificate_create
      description: '`keep_going` asks on past a certificate. `check` starts a check
        or a top-up now.'
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CertificateActionRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Certificate'
          description: ''
  /api/v1/projects/{slug}/classes/:
    get:
      operationId: projects_classes_list
      description: The classes, oldest first. Not for annotators in a private project.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedClassList'
          description: ''
  /api/v1/projects/{slug}/curve/:
    get:
      operationId: projects_curve_retrieve
      description: Accuracy against cost, oldest first. Many versions are thinned;
        the ends always stay.
      parameters:
      - in: query
        name: axis
        schema:
          enum:
          - seconds
          - cost
          - answer_count
          type: string
          default: seconds
          minLength: 1
        description: |-
          Which cost the labels-alone figures match.

          * `seconds` - Time
          * `cost` - Money
          * `answer_count` - Answers
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Curve'
          description: ''
  /api/v1/projects/{slug}/deep-round/:
    get:
      operationId: projects_deep_round_retrieve
      description: The deep round that is under way, or else the last one.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeepRound'
          description: ''
    post:
      operationId: projects_deep_round_create
      description: Start a deep round, unless one is under way. To cancel it, delete
        its job.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeepRound'
          description: ''
  /api/v1/projects/{slug}/exports/:
    get:
      operationId: exports_list
      description: The exports that are kept, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedExportList'
          description: ''
    post:
      operationId: projects_exports_create
      description: Start an export in the background.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ExportRequestRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Export'
          description: ''
  /api/v1/projects/{slug}/exports/{id}/:
    get:
      operationId: projects_exports_retrieve
      description: An export's progress and, once it is ready, its `url`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Export'
          description: ''
  /api/v1/projects/{slug}/exports/{id}/table/:
    get:
      operationId: projects_exports_table_retrieve
      description: The export as a zip or, where it is a single table, that table
        alone.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
  /api/v1/projects/{slug}/exports/{id}/zip/:
    get:
      operationId: projects_exports_zip_retrieve
      description: The export as a zip or, where it is a single table, that table
        alone.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
          description: ''
  /api/v1/projects/{slug}/group-edits/:
    get:
      operationId: projects_group_edits_list
      description: Reviewers' changes to the groups, oldest first. An undo is a change
        of its own.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedGroupEditList'
          description: ''
    post:
      operationId: projects_group_edits_create
      description: Merge groups, split images off as a new group, move images, name
        a group, or undo.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EditRequestRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupEdit'
          description: ''
  /api/v1/projects/{slug}/group-estimates/:
    get:
      operationId: projects_group_estimates_retrieve
      description: How good the groups are, with 95% intervals. Null until the sample
        is large enough.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupEstimates'
          description: ''
  /api/v1/projects/{slug}/groups/:
    get:
      operationId: projects_groups_retrieve
      description: The groups, by number.
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          maximum: 281474976710656
          minimum: 0
          format: int64
        description: From `next`.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          default: 200
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupPage'
          description: ''
  /api/v1/projects/{slug}/image-groups/:
    get:
      operationId: projects_image_groups_retrieve
      description: Each image's group, by image id, as in `groups.csv`. Excluded images
        are left out.
      parameters:
      - in: query
        name: cursor
        schema:
          type: integer
          maximum: 281474976710656
          minimum: 0
          format: int64
        description: From `next`.
      - in: query
        name: group
        schema:
          type: integer
          maximum: 281474976710656
          minimum: 0
          format: int64
        description: List only this group's images.
      - in: query
        name: limit
        schema:
          type: integer
          minimum: 1
          default: 200
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ImageGroupPage'
          description: ''
  /api/v1/projects/{slug}/image-imports/:
    post:
      operationId: projects_image_imports_create
      description: Make an import. Send it files, unless it has a `path`, and then
        start it.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ImportRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/ImportRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Import'
          description: ''
  /api/v1/projects/{slug}/image-imports/{id}/:
    delete:
      operationId: projects_image_imports_destroy
      description: Forget an import and its uploads. Images that have come in stay.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/image-imports/{id}/estimate/:
    post:
      operationId: projects_image_imports_estimate_create
      description: A dry run. The job's result has the import's disk, time and `classes`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TotalsRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/image-imports/{id}/files/:
    post:
      operationId: projects_image_imports_files_create
      description: Upload images or archives, up to 100 files and 64 MB a request.
        Safe to repeat.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/UploadRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/image-imports/{id}/start/:
    post:
      operationId: projects_image_imports_start_create
      description: Start the import, or carry on after it has failed or been cancelled.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/image-sources/:
    get:
      operationId: projects_image_sources_list
      description: The folders and buckets whose images were imported in place.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSourceList'
          description: ''
  /api/v1/projects/{slug}/image-sources/{id}/:
    patch:
      operationId: projects_image_sources_partial_update
      description: Point to a source that has moved, or watch it. For administrators
        only.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedSourceRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
          description: ''
  /api/v1/projects/{slug}/image-sources/{id}/check/:
    post:
      operationId: projects_image_sources_check_create
      description: Look now for missing and changed files and, if the source is watched,
        for new ones.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/image-tables/:
    post:
      operationId: projects_image_tables_create
      description: Give imported images their subjects, or make them references, from
        a table.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/TableRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/images/:
    get:
      operationId: projects_images_list
      description: |-
        The project's images, with their upright sizes and their labels.

        With `text`, the 2,000 that fit it best. A 400 then means that the project's model reads no
        text, and a 503 that there is no ranking yet: ask again after its `Retry-After`.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: query
        name: text
        schema:
          type: string
          minLength: 1
          maxLength: 300
        description: Words to search by. The images that fit them best come first.
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedImageList'
          description: ''
  /api/v1/projects/{slug}/label-changes/:
    get:
      operationId: projects_label_changes_retrieve
      description: Every image whose label differs from the one that its folder gave
        it, by path.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelChanges'
          description: ''
  /api/v1/projects/{slug}/label-changes.csv:
    get:
      operationId: label_changes_table
      description: The changed labels as CSV.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
  /api/v1/projects/{slug}/map/:
    get:
      operationId: projects_map_retrieve
      description: The images laid out by likeness. Empty until a worker has drawn
        it; asking starts one.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Map'
          description: ''
  /api/v1/projects/{slug}/map.csv:
    get:
      operationId: map_table
      description: Every image on the map as CSV. It too is empty until a worker has
        drawn the map.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
  /api/v1/projects/{slug}/match/:
    post:
      operationId: projects_match_create
      description: |-
        Say which known individual each image shows, or that it is new. They are not kept.

        The reply is a job, as for predict/. Its `result` is `{matches, threshold, warning}`.
        A match is `{file, group, name, new, score, nearest_group, nearest}` or `{file, error}`.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PredictRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/members/:
    get:
      operationId: projects_members_list
      description: The project's members.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMemberList'
          description: ''
    post:
      operationId: projects_members_create
      description: Add a user to the project, or change a member's role.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemberRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Member'
          description: ''
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Member'
          description: ''
  /api/v1/projects/{slug}/members/{username}/:
    delete:
      operationId: projects_members_destroy
      description: Remove a member. Their answers stay.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: path
        name: username
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/models/:
    get:
      operationId: models_list
      description: Every model version, newest first, scored on today's audit labels.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedModelVersionList'
          description: ''
  /api/v1/projects/{slug}/models/{id}/:
    get:
      operationId: projects_models_retrieve
      description: One version, with its figures by class and import, its confusions
        and its losses.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelDetail'
          description: ''
  /api/v1/projects/{slug}/models/{id}/{table}.csv:
    get:
      operationId: models_table
      description: One of a model version's tables as CSV.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: path
        name: table
        schema:
          type: string
          enum:
          - classes
          - confusion
          - imports
          - losses
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
  /api/v1/projects/{slug}/models/{id}/pin/:
    put:
      operationId: projects_models_pin_update
      description: Make this version the one that predicts, whatever is trained later.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
    delete:
      operationId: projects_models_pin_destroy
      description: Unpin this version, so that the newest predicts again.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/pay.csv:
    get:
      operationId: pay_table
      description: Each person's questions, time and pay in each period, as CSV.
      parameters:
      - in: query
        name: end
        schema:
          type: string
          format: date
        description: The last.
      - in: query
        name: period
        schema:
          enum:
          - month
          - week
          - day
          - all
          type: string
          default: month
          minLength: 1
        description: |-
          * `month` - month
          * `week` - week
          * `day` - day
          * `all` - all
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: query
        name: start
        schema:
          type: string
          format: date
        description: The first day to count, in UTC.
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
  /api/v1/projects/{slug}/predict/:
    post:
      operationId: projects_predict_create
      description: |-
        Classify images with the pinned model, or else the newest. They are not kept.

        The reply is a job. Once its `state` is `done`, `result` is `{model, predictions, warning}`.
        A prediction is `{name, class, confidence, top, uncertain, unfamiliar}` or `{name, error}`.
        `warning` is null unless the images, as a batch, are unlike the project's.
        A 202 means that it has not ended yet: poll the `Location`.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PredictRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          description: ''
  /api/v1/projects/{slug}/quality/:
    get:
      operationId: projects_quality_retrieve
      description: Each person's work, accuracy and flag.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Standings'
          description: ''
  /api/v1/projects/{slug}/quality/{username}/exclusion/:
    put:
      operationId: projects_quality_exclusion_update
      description: Leave a person's answers out of training and exports, and stop
        their questions.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: path
        name: username
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
    delete:
      operationId: projects_quality_exclusion_destroy
      description: Bring a person's answers back.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: path
        name: username
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/questions/lease/:
    post:
      operationId: projects_questions_lease_create
      description: Take questions to answer. Nobody else is given them for ten minutes.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LeaseRequestRequest'
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Lease'
          description: ''
  /api/v1/projects/{slug}/report/:
    get:
      operationId: projects_report_retrieve
      description: |-
        The dashboard's sentence, advice, forecast and costs.

        Like opening the dashboard, this has a worker bring the labels-alone curves up to date.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Report'
          description: ''
  /api/v1/projects/{slug}/report/{table}.csv:
    get:
      operationId: report_table
      description: One of the dashboard's tables, or every model version, as CSV.
      parameters:
      - in: query
        name: axis
        schema:
          enum:
          - seconds
          - cost
          - answer_count
          type: string
          default: seconds
          minLength: 1
        description: |-
          Which cost the labels-alone figures match.

          * `seconds` - Time
          * `cost` - Money
          * `answer_count` - Answers
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: path
        name: table
        schema:
          type: string
          enum:
          - costs
          - curve
          - forecast
          - kinds
          - models
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            text/csv:
              schema:
                type: string
          description: ''
  /api/v1/projects/{slug}/webhooks/:
    get:
      operationId: projects_webhooks_list
      description: The project's webhooks, without their secrets.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWebhookList'
          description: ''
    post:
      operationId: projects_webhooks_create
      description: Add one. Only this reply holds its secret.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/WebhookRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewWebhook'
          description: ''
  /api/v1/projects/{slug}/webhooks/{id}/:
    delete:
      operationId: projects_webhooks_destroy
      description: Remove it, with its log and whatever has yet to be sent.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/webhooks/{id}/deliveries/:
    get:
      operationId: projects_webhooks_deliveries_list
      description: Its messages, newest first.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDeliveryList'
          description: ''
  /api/v1/projects/{slug}/webhooks/{id}/retry/:
    post:
      operationId: projects_webhooks_retry_create
      description: Try again now every message that has not been delivered.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
  /api/v1/projects/{slug}/webhooks/{id}/test/:
    post:
      operationId: projects_webhooks_test_create
      description: Have a worker send a `webhook.test` message.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
  /api/v1/projects/{slug}/workers/:
    get:
      operationId: projects_workers_retrieve
      description: The workers online, the project's unfinished jobs, and its latest
        failures.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - projects
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WorkerStatus'
          description: ''
  /api/v1/questions/{id}/answer/:
    put:
      operationId: questions_answer_update
      description: Answer with `duration_ms` and exactly one other field. Safe to
        repeat.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - questions
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnswerRequest'
        required: true
      security:
      - token: []
      - cookieAuth: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Saved'
          description: ''
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Conflict'
          description: ''
    delete:
      operationId: questions_answer_destroy
      description: Undo your answer, and get the question back. `revision` may also
        go in the body.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      - in: query
        name: report_conflict
        schema:
          type: boolean
        description: Reply 409 if the revision is ignored, and something else stands.
      - in: query
        name: revision
        schema:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
          nullable: true
        description: A request whose revision is no higher than an earlier one's changes
          nothing.
      tags:
      - questions
      security:
      - token: []
      - cookieAuth: []
      responses:
        '204':
          description: No response body
        '409':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Conflict'
          description: ''
components:
  schemas:
    ActionEnum:
      enum:
      - keep_going
      - check
      type: string
      description: |-
        * `keep_going` - keep_going
        * `check` - check
    Advice:
      type: object
      properties:
        topic:
          type: string
        text:
          type: string
      required:
      - text
      - topic
    AnswerRequest:
      type: object
      properties:
        revision:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
          nullable: true
          description: A request whose revision is no higher than an earlier one's
            changes nothing.
        report_conflict:
          type: boolean
          description: Reply 409 if the revision is ignored, and something else stands.
        duration_ms:
          type: number
          format: double
          minimum: 0
        same:
          type: boolean
        classes:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 1000
        not_classes:
          type: array
          items:
            type: string
            minLength: 1
          maxItems: 1000
        matches:
          type: array
          items:
            type: integer
        unusable:
          type: array
          items:
            type: integer
        unsure:
          type: boolean
        skip:
          type: boolean
      required:
      - duration_ms
    AnswerUploadRequest:
      type: object
      properties:
        file:
          type: string
          format: binary
        use:
          $ref: '#/components/schemas/UseEnum'
        noise_rate:
          type: number
          format: double
        dry_run:
          type: boolean
          default: false
        image_columns:
          type: array
          items:
            type: string
            minLength: 1
        answer_column:
          type: string
          minLength: 1
        same_word:
          type: string
          minLength: 1
      required:
      - file
    BlankEnum:
      enum:
      - ''
    BodyChoiceRequest:
      type: object
      properties:
        body:
          type: string
          minLength: 1
          description: A name or a folder.
          maxLength: 500
        image_size:
          type: integer
          maximum: 1024
          minimum: 16
          nullable: true
          description: Null for its own.
      required:
      - body
    BodyComparison:
      type: object
      properties:
        job:
          allOf:
          - $ref: '#/components/schemas/Job'
          nullable: true
        rows:
          type: array
          items:
            $ref: '#/components/schemas/ComparedBody'
        answer_count:
          type: integer
          description: How many answers judged the models.
        held_out:
          type: boolean
          description: Whether some were training answers.
      required:
      - answer_count
      - held_out
      - job
      - rows
    BodyStatus:
      type: object
      properties:
        body:
          type: string
        image_size:
          type: integer
        trained:
          type: boolean
        reads_text:
          type: boolean
        image_count:
          type: integer
        embedded_count:
          type: integer
        seconds_left:
          type: number
          format: double
          nullable: true
        stage:
          $ref: '#/components/schemas/StageEnum'
        job:
          allOf:
          - $ref: '#/components/schemas/Job'
          nullable: true
      required:
      - body
      - embedded_count
      - image_count
      - image_size
      - job
      - reads_text
      - seconds_left
      - stage
      - trained
    CaptureSubjectsRequest:
      type: object
      properties:
        capture_gap:
          type: number
          format: double
          maximum: 10080
          minimum: 0.001
          default: 10.0
          description: 'Subjects from capture time and camera: a pause of more minutes
            than this ends one.'
    CategoriesEnum:
      enum:
      - hints
      - classes
      - none
      type: string
      description: |-
        * `hints` - Hints for the model
        * `classes` - Hints, and new classes
        * `none` - Nothing: ignore them
    Certificate:
      type: object
      properties:
        state:
          $ref: '#/components/schemas/CertificateStateEnum'
        goal:
          type: number
          format: double
          nullable: true
          description: The project's `label_goal`.
        accuracy_low:
          type: number
          format: double
          nullable: true
          description: At least this share of the certified labels is right. Null
            before the first certificate and during a check.
        confidence:
          type: number
          format: double
          description: That `accuracy_low` holds.
        label_count:
          type: integer
          nullable: true
          description: The labels that it covers.
        sample:
          type: integer
          nullable: true
          description: The labels that were drawn and checked.
        errors:
          type: integer
          nullable: true
          description: Those of them that were wrong or unconfirmed.
        corrected:
          type: integer
          nullable: true
          description: The errors that have been put right.
        decoys:
          type: integer
          nullable: true
          description: Known different pairs that were mixed in.
        decoys_missed:
          type: integer
          nullable: true
          description: Those of them that were called the same.
        checker_count:
          type: integer
          nullable: true
          description: The people who checked.
        attempt:
          type: integer
          nullable: true
          description: From 1. A top-up keeps its number.
        certified_at:
          type: string
          format: date-time
          nullable: true
        out_of_date:
          type: boolean
          description: The last certificate no longer holds.
        out_of_date_reason:
          type: string
          nullable: true
        keep_going:
          type: boolean
        stalled:
          type: boolean
          description: A check failed, and nothing is left to ask.
        estimated_accuracy:
          type: number
          format: double
          nullable: true
          description: The model's estimate. It is no proof.
        answers_left:
          type: integer
          nullable: true
          description: Until the certificate, its check included.
        seconds_left:
          type: number
          format: double
          nullable: true
        cost_left:
          type: number
          format: double
          nullable: true
        sentence:
          type: string
          nullable: true
      required:
      - accuracy_low
      - answers_left
      - attempt
      - certified_at
      - checker_count
      - confidence
      - corrected
      - cost_left
      - decoys
      - decoys_missed
      - errors
      - estimated_accuracy
      - goal
      - keep_going
      - label_count
      - out_of_date
      - out_of_date_reason
      - sample
      - seconds_left
      - sentence
      - stalled
      - state
    CertificateActionRequest:
      type: object
      properties:
        action:
          $ref: '#/components/schemas/ActionEnum'
      required:
      - action
    CertificateStateEnum:
      enum:
      - labelling
      - checking
      - certified
      type: string
      description: |-
        * `labelling` - labelling
        * `checking` - checking
        * `certified` - certified
    Class:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 200
        example_url:
          type: string
          nullable: true
          readOnly: true
        description:
          type: string
          readOnly: true
      required:
      - description
      - example_url
      - id
      - name
    ClassScore:
      type: object
      properties:
        class_id:
          type: integer
        name:
          type: string
        audit_count:
          type: integer
        predicted_count:
          type: integer
        right_count:
          type: integer
        precision:
          type: number
          format: double
          nullable: true
        precision_low:
          type: number
          format: double
          nullable: true
        precision_high:
          type: number
          format: double
          nullable: true
        recall:
          type: number
          format: double
          nullable: true
          description: With two classes, sensitivity for one and specificity for the
            other.
        recall_low:
          type: number
          format: double
          nullable: true
        recall_high:
          type: number
          format: double
          nullable: true
      required:
      - audit_count
      - class_id
      - name
      - precision
      - precision_high
      - precision_low
      - predicted_count
      - recall
      - recall_high
      - recall_low
      - right_count
    ComparedBody:
      type: object
      properties:
        body:
          type: string
        image_size:
          type: integer
          nullable: true
        in_use:
          type: boolean
        reads_text:
          type: boolean
          nullable: true
        accuracy:
          type: number
          format: double
          nullable: true
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        images_per_second:
          type: number
          format: double
          nullable: true
        project_seconds:
          type: number
          format: double
          nullable: true
        error:
          type: string
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - body
      - error
      - image_size
      - images_per_second
      - in_use
      - project_seconds
      - reads_text
    ComparisonChoiceRequest:
      type: object
      properties:
        bodies:
          type: array
          items:
            $ref: '#/components/schemas/BodyChoiceRequest'
          description: Those to try beside the present one. The short list, if this
            is left out.
          maxItems: 10
    Conflict:
      type: object
      properties:
        detail:
          type: string
        revision:
          type: integer
          description: Send a higher one to replace what stands.
      required:
      - detail
      - revision
    Confusion:
      type: object
      properties:
        actual:
          type: string
        predicted:
          type: string
          nullable: true
        count:
          type: integer
      required:
      - actual
      - count
      - predicted
    Curve:
      type: object
      properties:
        points:
          type: array
          items:
            $ref: '#/components/schemas/CurvePoint'
      required:
      - points
    CurvePoint:
      type: object
      properties:
        id:
          type: integer
        number:
          type: integer
          description: The version's place in its project, from 1.
        kind:
          type: string
          description: quick or deep.
        answer_count:
          type: integer
        seconds:
          type: number
          format: double
          description: 'All annotator time: audit, check and undone questions too.'
        cost:
          type: number
          format: double
          nullable: true
          description: What is known of the cost. Null when nothing is.
        estimated_cost:
          type: number
          format: double
          description: The part of cost for answers given before there was a price,
            at today's prices.
        cost_complete:
          type: boolean
          description: False if cost leaves out any answer.
        accuracy:
          type: number
          format: double
          nullable: true
          description: 'On these images: today''s audit labels, with its 95% interval.
            Null while unknown.'
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: The mean recall of the classes that have audit labels.
        balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        audit_count:
          type: integer
          description: The audit labels that these figures rest on.
        pair_accuracy:
          type: number
          format: double
          nullable: true
          description: 'On held-out pairs: the mean of that on same and on different
            ones.'
        pair_count:
          type: integer
        test_accuracy:
          type: number
          format: double
          nullable: true
          description: On the test images, with its 95% interval. Null while unknown.
        test_accuracy_low:
          type: number
          format: double
          nullable: true
        test_accuracy_high:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        test_count:
          type: integer
          description: The test images that these figures rest on.
        random_labels:
          type: number
          format: double
          nullable: true
          description: The lead measure that random labels alone would reach for this
            cost.
        active_labels:
          type: number
          format: double
          nullable: true
          description: The same, for labels chosen by the model. It needs ground truth.
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - active_labels
      - answer_count
      - audit_count
      - balanced_accuracy
      - balanced_accuracy_high
      - balanced_accuracy_low
      - cost
      - cost_complete
      - estimated_cost
      - id
      - kind
      - number
      - pair_accuracy
      - pair_count
      - random_labels
      - seconds
      - test_accuracy
      - test_accuracy_high
      - test_accuracy_low
      - test_balanced_accuracy
      - test_balanced_accuracy_high
      - test_balanced_accuracy_low
      - test_count
    DeepRound:
      type: object
      properties:
        job:
          allOf:
          - $ref: '#/components/schemas/Job'
          nullable: true
        outdated:
          type: boolean
          description: 'Given where it failed: whether the cause may have passed.'
      required:
      - job
    Delivery:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        message_id:
          type: string
          readOnly: true
        event:
          type: string
          readOnly: true
        body:
          type: string
          readOnly: true
        state:
          type: string
          description: '`waiting`, `delivered` or `failed`.'
        attempts:
          type: integer
          readOnly: true
        status_code:
          type: integer
          readOnly: true
          nullable: true
        error:
          type: string
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        next_try_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        delivered_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
      required:
      - attempts
      - body
      - created_at
      - delivered_at
      - error
      - event
      - id
      - message_id
      - next_try_at
      - state
      - status_code
    EditRequestRequest:
      type: object
      properties:
        action:
          type: string
          minLength: 1
          description: '`merge`, `split`, `move`, `name` or `undo`.'
        groups:
          type: array
          items:
            type: integer
            maximum: 281474976710656
            minimum: 0
            format: int64
          description: To merge.
        images:
          type: array
          items:
            type: integer
            maximum: 281474976710656
            minimum: 0
            format: int64
          description: To split or move.
        group:
          type: integer
          maximum: 281474976710656
          minimum: 0
          format: int64
          description: To move the images to, or to name.
        name:
          type: string
          description: Empty removes it.
        edit:
          type: integer
          maximum: 281474976710656
          minimum: 0
          format: int64
          description: The id of the change to undo.
      required:
      - action
    EventsEnum:
      enum:
      - model.created
      - goal.met
      - certificate.issued
      - budget.spent
      - project.finished
      - import.done
      type: string
      description: |-
        * `model.created` - model.created
        * `goal.met` - goal.met
        * `certificate.issued` - certificate.issued
        * `budget.spent` - budget.spent
        * `project.finished` - project.finished
        * `import.done` - import.done
    Export:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        kind:
          type: string
          readOnly: true
        title:
          type: string
          readOnly: true
        state:
          allOf:
          - $ref: '#/components/schemas/JobState'
          readOnly: true
        done:
          type: integer
          readOnly: true
        total:
          type: integer
          readOnly: true
          nullable: true
        message:
          type: string
          readOnly: true
        error:
          type: string
          readOnly: true
        result:
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        started_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        finished_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        url:
          type: string
          nullable: true
          readOnly: true
      required:
      - created_at
      - done
      - error
      - finished_at
      - id
      - kind
      - message
      - result
      - started_at
      - state
      - title
      - total
      - url
    ExportRequestRequest:
      type: object
      properties:
        format:
          $ref: '#/components/schemas/FormatEnum'
        inferred:
          type: boolean
        max_inferred:
          type: integer
        same_share:
          type: number
          format: double
        splits:
          type: array
          items:
            type: number
            format: double
        disjoint:
          type: boolean
        seed:
          type: integer
        accept_exposure:
          type: boolean
          default: false
          description: Without this or `disjoint`, a private project's pair export
            only reports what it would give away.
    FaultEnum:
      enum:
      - missing
      - changed
      - unreachable
      type: string
      description: |-
        * `missing` - Its file is missing from its source.
        * `changed` - Its file has changed since it was imported.
        * `unreachable` - Its source cannot be reached.
    FlagEnum:
      enum:
      - guessing
      - always_same
      - always_different
      - always_unsure
      type: string
      description: |-
        * `guessing` - guessing
        * `always_same` - always_same
        * `always_different` - always_different
        * `always_unsure` - always_unsure
    Forecast:
      type: object
      properties:
        target:
          type: number
          format: double
        seconds_low:
          type: number
          format: double
          nullable: true
          description: 'More annotator time to the target: 10th percentile. Null is
            out of reach.'
        seconds:
          type: number
          format: double
          nullable: true
          description: The median.
        seconds_high:
          type: number
          format: double
          nullable: true
          description: The 90th percentile.
        plateau:
          type: boolean
      required:
      - plateau
      - seconds
      - seconds_high
      - seconds_low
      - target
    FormatEnum:
      enum:
      - csv
      - jsonl
      - parquet
      - huggingface
      - labels
      - folders
      - log
      - model
      - onnx
      - groups
      - embeddings
      - coco
      type: string
      description: |-
        * `csv` - Pairs as CSV
        * `jsonl` - Pairs as JSON Lines
        * `parquet` - Pairs as Parquet
        * `huggingface` - Pairs with their images, for Hugging Face
        * `labels` - A class for every image, as a table
        * `folders` - A class for every image, as class folders
        * `log` - The log of every answer
        * `model` - The model
        * `onnx` - The model as ONNX
        * `groups` - A group for every image, as a table
        * `embeddings` - An embedding for every image, as Parquet
        * `coco` - The boxes with their classes or groups, as COCO
    Giver:
      type: object
      properties:
        kind:
          type: string
          description: truth, import or person.
        name:
          type: string
        count:
          type: integer
      required:
      - count
      - kind
      - name
    Group:
      type: object
      properties:
        number:
          type: integer
          description: It lasts, and is never given to another group.
        name:
          type: string
          nullable: true
        size:
          type: integer
        answered:
          type: integer
          description: How many of its images a person has placed.
        confidence:
          type: number
          format: double
          description: The mean of its images'.
      required:
      - answered
      - confidence
      - name
      - number
      - size
    GroupEdit:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        action:
          type: string
        words:
          type: string
          maxLength: 500
        author:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
        undoes:
          type: integer
          nullable: true
      required:
      - action
      - author
      - created_at
      - id
      - words
    GroupEstimate:
      type: object
      properties:
        value:
          type: number
          format: double
        low:
          type: number
          format: double
        high:
          type: number
          format: double
      required:
      - high
      - low
      - value
    GroupEstimates:
      type: object
      properties:
        groups:
          type: integer
        images:
          type: integer
          description: Those in a group.
        answered:
          type: integer
          description: Those that a person has placed.
        sample_size:
          type: integer
          description: The answers behind the estimates.
        individuals:
          allOf:
          - $ref: '#/components/schemas/GroupEstimate'
          nullable: true
        precision:
          allOf:
          - $ref: '#/components/schemas/GroupEstimate'
          nullable: true
        recall:
          allOf:
          - $ref: '#/components/schemas/GroupEstimate'
          nullable: true
        weak_features:
          type: boolean
          nullable: true
      required:
      - answered
      - groups
      - images
      - individuals
      - precision
      - recall
      - sample_size
      - weak_features
    GroupPage:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Group'
      required:
      - next
      - results
    HeadEnum:
      enum:
      - marginal
      - cross_entropy
      - hinge
      - grrm
      type: string
      description: |-
        * `marginal` - Marginal likelihood
        * `cross_entropy` - Cross-entropy
        * `hinge` - Hinge
        * `grrm` - GRRM
    Image:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        path:
          type: string
          readOnly: true
        paths:
          type: array
          items:
            type: string
          readOnly: true
          description: Every path that had these bytes.
        sha256:
          type: string
          readOnly: true
        width:
          type: integer
          readOnly: true
        height:
          type: integer
          readOnly: true
        url:
          type: string
          readOnly: true
        thumbnail_url:
          type: string
          readOnly: true
        subject:
          type: string
          readOnly: true
        role:
          allOf:
          - $ref: '#/components/schemas/ImageRoleEnum'
          readOnly: true
        is_reference:
          type: boolean
          readOnly: true
        excluded:
          type: boolean
          readOnly: true
        fault:
          allOf:
          - $ref: '#/components/schemas/FaultEnum'
          readOnly: true
        class:
          type: string
          readOnly: true
          nullable: true
          description: Its class today, as in `labels.csv`.
        source:
          type: string
          readOnly: true
          nullable: true
          description: '`answered`, `inferred`, `predicted` or `unusable`.'
        confidence:
          type: number
          format: double
          readOnly: true
          nullable: true
          description: The chance that `class` is right.
        disputed:
          type: boolean
          readOnly: true
          description: Whether it rests on an answer in doubt.
      required:
      - class
      - confidence
      - disputed
      - excluded
      - fault
      - height
      - id
      - is_reference
      - path
      - paths
      - role
      - sha256
      - source
      - subject
      - thumbnail_url
      - url
      - width
    ImageGroup:
      type: object
      properties:
        id:
          type: integer
        path:
          type: string
        group:
          type: integer
          nullable: true
        name:
          type: string
          nullable: true
        source:
          type: string
          nullable: true
          description: '`answered`, `predicted` or `unusable`.'
        confidence:
          type: number
          format: double
          nullable: true
      required:
      - confidence
      - group
      - id
      - name
      - path
      - source
    ImageGroupPage:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/ImageGroup'
      required:
      - next
      - results
    ImageRoleEnum:
      enum:
      - pool
      - validation
      - audit
      - test
      type: string
      description: |-
        * `pool` - Pool
        * `validation` - Validation
        * `audit` - Audit
        * `test` - Test
    Import:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        name:
          type: string
          maxLength: 500
        labels:
          allOf:
          - $ref: '#/components/schemas/LabelsEnum'
          default: none
        class_level:
          type: integer
          maximum: 50
          minimum: -50
          nullable: true
          description: 'The folder that names the class: 1 is the outermost, and -1
            holds the file.'
        subject_level:
          type: integer
          maximum: 50
          minimum: -50
          nullable: true
          description: 'The folder that names the subject: 1 is the outermost, and
            -1 holds the file.'
        capture_gap:
          type: number
          format: double
          maximum: 10080
          minimum: 0.001
          nullable: true
          description: 'Subjects from capture time and camera: a pause of more minutes
            than this ends one.'
        path:
          type: string
          description: A folder or an archive on the server, or s3://bucket/prefix.
            For administrators only.
        in_place:
          type: boolean
          description: Read the images from `path` when they are needed, with no copy.
        watch_minutes:
          type: number
          format: double
          maximum: 10080
          minimum: 0.1
          nullable: true
          description: Look this often for new files. Null is never.
        min_confidence:
          type: number
          format: double
          maximum: 1
          minimum: 0
          nullable: true
          description: Boxes below this are left out. 0.2 if it is not given.
        categories:
          oneOf:
          - $ref: '#/components/schemas/CategoriesEnum'
          - $ref: '#/components/schemas/BlankEnum'
        frame_rate:
          type: number
          format: double
          maximum: 120
          minimum: 0.0001
          nullable: true
          description: Frames a second to take from videos.
      required:
      - id
    ImportRequest:
      type: object
      properties:
        name:
          type: string
          maxLength: 500
        labels:
          allOf:
          - $ref: '#/components/schemas/LabelsEnum'
          default: none
        class_level:
          type: integer
          maximum: 50
          minimum: -50
          nullable: true
          description: 'The folder that names the class: 1 is the outermost, and -1
            holds the file.'
        subject_level:
          type: integer
          maximum: 50
          minimum: -50
          nullable: true
          description: 'The folder that names the subject: 1 is the outermost, and
            -1 holds the file.'
        subject_table:
          type: string
          format: binary
          writeOnly: true
        capture_gap:
          type: number
          format: double
          maximum: 10080
          minimum: 0.001
          nullable: true
          description: 'Subjects from capture time and camera: a pause of more minutes
            than this ends one.'
        path:
          type: string
          description: A folder or an archive on the server, or s3://bucket/prefix.
            For administrators only.
        in_place:
          type: boolean
          description: Read the images from `path` when they are needed, with no copy.
        watch_minutes:
          type: number
          format: double
          maximum: 10080
          minimum: 0.1
          nullable: true
          description: Look this often for new files. Null is never.
        boxes:
          type: string
          format: binary
          writeOnly: true
          description: COCO or MegaDetector JSON, or a zip of YOLO's labels. Each
            box is an image.
        min_confidence:
          type: number
          format: double
          maximum: 1
          minimum: 0
          nullable: true
          description: Boxes below this are left out. 0.2 if it is not given.
        categories:
          oneOf:
          - $ref: '#/components/schemas/CategoriesEnum'
          - $ref: '#/components/schemas/BlankEnum'
        frame_rate:
          type: number
          format: double
          maximum: 120
          minimum: 0.0001
          nullable: true
          description: Frames a second to take from videos.
    ImportScore:
      type: object
      properties:
        import_id:
          type: integer
        name:
          type: string
        accuracy:
          type: number
          format: double
          nullable: true
          description: 'On these images: today''s audit labels, with its 95% interval.
            Null while unknown.'
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: The mean recall of the classes that have audit labels.
        balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        audit_count:
          type: integer
          description: The audit labels that these figures rest on.
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - audit_count
      - balanced_accuracy
      - balanced_accuracy_high
      - balanced_accuracy_low
      - import_id
      - name
    Job:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        kind:
          type: string
          readOnly: true
        title:
          type: string
          readOnly: true
        state:
          allOf:
          - $ref: '#/components/schemas/JobState'
          readOnly: true
        done:
          type: integer
          readOnly: true
        total:
          type: integer
          readOnly: true
          nullable: true
        message:
          type: string
          readOnly: true
        error:
          type: string
          readOnly: true
        result:
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        started_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        finished_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
      required:
      - created_at
      - done
      - error
      - finished_at
      - id
      - kind
      - message
      - result
      - started_at
      - state
      - title
      - total
    JobState:
      enum:
      - queued
      - running
      - done
      - failed
      - cancelled
      type: string
      description: |-
        * `queued` - Queued
        * `running` - Running
        * `done` - Done
        * `failed` - Failed
        * `cancelled` - Cancelled
    KindCost:
      type: object
      properties:
        kind:
          type: string
        count:
          type: integer
        mean_seconds:
          type: number
          format: double
        mean_cost:
          type: number
          format: double
          nullable: true
        unsure_rate:
          type: number
          format: double
      required:
      - count
      - kind
      - mean_cost
      - mean_seconds
      - unsure_rate
    LabelChange:
      type: object
      properties:
        id:
          type: integer
          description: The image's.
        path:
          type: string
        sha256:
          type: string
        thumbnail_url:
          type: string
        imported_class:
          type: string
          description: By today's name.
        class:
          type: string
          nullable: true
        source:
          type: string
          description: Empty for no label.
        confidence:
          type: number
          format: double
          nullable: true
        disputed:
          type: boolean
      required:
      - class
      - confidence
      - disputed
      - id
      - imported_class
      - path
      - sha256
      - source
      - thumbnail_url
    LabelChanges:
      type: object
      properties:
        imported_count:
          type: integer
          description: Images that were imported with a label.
        doubted_count:
          type: integer
          description: Those labels that stand, but in dispute.
        results:
          type: array
          items:
            $ref: '#/components/schemas/LabelChange'
      required:
      - doubted_count
      - imported_count
      - results
    LabellersEnum:
      enum:
      - everyone
      - audit_by_reviewers
      - reviewers
      type: string
      description: |-
        * `everyone` - Everyone
        * `audit_by_reviewers` - Everyone, but only reviewers name audit images
        * `reviewers` - Only reviewers and owners
    LabelsEnum:
      enum:
      - none
      - folders
      - truth
      - references
      - test
      type: string
      description: |-
        * `none` - Nothing: ignore them
        * `folders` - Folders are classes: learn from them
        * `truth` - Folders are classes: use them only to measure accuracy
        * `references` - Each file is a reference image, named after its class
        * `test` - Folders are classes: keep these images wholly apart, to test the model
    LeadMeasureEnum:
      enum:
      - accuracy
      - balanced
      type: string
      description: |-
        * `accuracy` - Accuracy
        * `balanced` - Balanced accuracy
    Lease:
      type: object
      properties:
        questions:
          type: array
          items:
            $ref: '#/components/schemas/Question'
        payable:
          type: integer
          description: How many of the questions, from the first, the budget is expected
            to pay for.
        state:
          $ref: '#/components/schemas/LeaseStateEnum'
        not_for_role:
          type: boolean
          description: There is no question, and the project asks no kind that you
            may answer.
        gives_labels:
          type: boolean
          description: Whether you may name images now.
        notice:
          type: string
          nullable: true
        answered:
          type: integer
          nullable: true
          description: Your live answers in this project, if you asked.
        classes_revision:
          type: integer
          description: Rises when the class list changes.
        allow_new_classes:
          type: boolean
      required:
      - allow_new_classes
      - answered
      - classes_revision
      - gives_labels
      - not_for_role
      - notice
      - payable
      - questions
      - state
    LeaseRequestRequest:
      type: object
      properties:
        count:
          type: integer
          minimum: 0
          default: 1
          description: The total to hold, unanswered ones included. At most 200 are
            given.
        with_answered:
          type: boolean
          default: false
          description: Count your answers too.
    LeaseStateEnum:
      enum:
      - open
      - no_images
      - importing
      - held_by_others
      - planning
      - paused
      - finished
      - excluded
      type: string
      description: |-
        * `open` - open
        * `no_images` - no_images
        * `importing` - importing
        * `held_by_others` - held_by_others
        * `planning` - planning
        * `paused` - paused
        * `finished` - finished
        * `excluded` - excluded
    Loss:
      type: object
      properties:
        curve:
          type: string
        step:
          type: integer
        loss:
          type: number
          format: double
          nullable: true
      required:
      - curve
      - loss
      - step
    Map:
      type: object
      properties:
        total:
          type: integer
          description: Images on the map. The lists hold 20,000 at most.
        drawing:
          type: boolean
          description: Whether a newer map is on its way.
        image_ids:
          type: array
          items:
            type: integer
        x:
          type: array
          items:
            type: number
            format: double
        y:
          type: array
          items:
            type: number
            format: double
        class_ids:
          type: array
          items:
            type: integer
            nullable: true
        class_names:
          type: object
          additionalProperties:
            type: string
      required:
      - class_ids
      - class_names
      - drawing
      - image_ids
      - total
      - x
      - y
    Member:
      type: object
      properties:
        username:
          type: string
        role:
          $ref: '#/components/schemas/MemberRoleEnum'
      required:
      - role
      - username
    MemberRequest:
      type: object
      properties:
        username:
          type: string
          minLength: 1
        role:
          $ref: '#/components/schemas/MemberRoleEnum'
      required:
      - role
      - username
    MemberRoleEnum:
      enum:
      - annotator
      - reviewer
      - owner
      type: string
      description: |-
        * `annotator` - Annotator
        * `reviewer` - Reviewer
        * `owner` - Owner
    ModelDetail:
      type: object
      properties:
        id:
          type: integer
        number:
          type: integer
          description: The version's place in its project, from 1.
        kind:
          type: string
          description: quick or deep.
        answer_count:
          type: integer
        seconds:
          type: number
          format: double
          description: 'All annotator time: audit, check and undone questions too.'
        cost:
          type: number
          format: double
          nullable: true
          description: What is known of the cost. Null when nothing is.
        estimated_cost:
          type: number
          format: double
          description: The part of cost for answers given before there was a price,
            at today's prices.
        cost_complete:
          type: boolean
          description: False if cost leaves out any answer.
        accuracy:
          type: number
          format: double
          nullable: true
          description: 'On these images: today''s audit labels, with its 95% interval.
            Null while unknown.'
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: The mean recall of the classes that have audit labels.
        balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        audit_count:
          type: integer
          description: The audit labels that these figures rest on.
        pair_accuracy:
          type: number
          format: double
          nullable: true
          description: 'On held-out pairs: the mean of that on same and on different
            ones.'
        pair_count:
          type: integer
        test_accuracy:
          type: number
          format: double
          nullable: true
          description: On the test images, with its 95% interval. Null while unknown.
        test_accuracy_low:
          type: number
          format: double
          nullable: true
        test_accuracy_high:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        test_count:
          type: integer
          description: The test images that these figures rest on.
        created_at:
          type: string
          format: date-time
        head:
          type: string
        device:
          type: string
        training_seconds:
          type: number
          format: double
        image_count:
          type: integer
        pinned:
          type: boolean
        pruned:
          type: boolean
          description: Its weights are gone. Its figures stay.
        classes:
          type: array
          items:
            $ref: '#/components/schemas/ClassScore'
        imports:
          type: array
          items:
            $ref: '#/components/schemas/ImportScore'
        confusion:
          type: array
          items:
            $ref: '#/components/schemas/Confusion'
          description: The cells that hold an image.
        losses:
          type: array
          items:
            $ref: '#/components/schemas/Loss'
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - answer_count
      - audit_count
      - balanced_accuracy
      - balanced_accuracy_high
      - balanced_accuracy_low
      - classes
      - confusion
      - cost
      - cost_complete
      - created_at
      - device
      - estimated_cost
      - head
      - id
      - image_count
      - imports
      - kind
      - losses
      - number
      - pair_accuracy
      - pair_count
      - pinned
      - pruned
      - seconds
      - test_accuracy
      - test_accuracy_high
      - test_accuracy_low
      - test_balanced_accuracy
      - test_balanced_accuracy_high
      - test_balanced_accuracy_low
      - test_count
      - training_seconds
    ModelVersion:
      type: object
      properties:
        id:
          type: integer
        number:
          type: integer
          description: The version's place in its project, from 1.
        kind:
          type: string
          description: quick or deep.
        answer_count:
          type: integer
        seconds:
          type: number
          format: double
          description: 'All annotator time: audit, check and undone questions too.'
        cost:
          type: number
          format: double
          nullable: true
          description: What is known of the cost. Null when nothing is.
        estimated_cost:
          type: number
          format: double
          description: The part of cost for answers given before there was a price,
            at today's prices.
        cost_complete:
          type: boolean
          description: False if cost leaves out any answer.
        accuracy:
          type: number
          format: double
          nullable: true
          description: 'On these images: today''s audit labels, with its 95% interval.
            Null while unknown.'
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        balanced_accuracy:
          type: number
          format: double
          nullable: true
          description: The mean recall of the classes that have audit labels.
        balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        audit_count:
          type: integer
          description: The audit labels that these figures rest on.
        pair_accuracy:
          type: number
          format: double
          nullable: true
          description: 'On held-out pairs: the mean of that on same and on different
            ones.'
        pair_count:
          type: integer
        test_accuracy:
          type: number
          format: double
          nullable: true
          description: On the test images, with its 95% interval. Null while unknown.
        test_accuracy_low:
          type: number
          format: double
          nullable: true
        test_accuracy_high:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_low:
          type: number
          format: double
          nullable: true
        test_balanced_accuracy_high:
          type: number
          format: double
          nullable: true
        test_count:
          type: integer
          description: The test images that these figures rest on.
        created_at:
          type: string
          format: date-time
        head:
          type: string
        device:
          type: string
        training_seconds:
          type: number
          format: double
        image_count:
          type: integer
        pinned:
          type: boolean
        pruned:
          type: boolean
          description: Its weights are gone. Its figures stay.
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - answer_count
      - audit_count
      - balanced_accuracy
      - balanced_accuracy_high
      - balanced_accuracy_low
      - cost
      - cost_complete
      - created_at
      - device
      - estimated_cost
      - head
      - id
      - image_count
      - kind
      - number
      - pair_accuracy
      - pair_count
      - pinned
      - pruned
      - seconds
      - test_accuracy
      - test_accuracy_high
      - test_accuracy_low
      - test_balanced_accuracy
      - test_balanced_accuracy_high
      - test_balanced_accuracy_low
      - test_count
      - training_seconds
    NewWebhook:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            $ref: '#/components/schemas/EventsEnum'
          description: All of them, unless you choose.
          maxItems: 100
        allow_private:
          type: boolean
        active:
          type: boolean
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        secret:
          type: string
          readOnly: true
      required:
      - active
      - created_at
      - id
      - secret
      - url
    NullEnum:
      enum:
      - null
    PaginatedClassList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Class'
    PaginatedDeliveryList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Delivery'
    PaginatedExportList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Export'
    PaginatedGroupEditList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/GroupEdit'
    PaginatedImageList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Image'
    PaginatedMemberList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Member'
    PaginatedModelVersionList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/ModelVersion'
    PaginatedProjectList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Project'
    PaginatedSourceList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Source'
    PaginatedWebhookList:
      type: object
      required:
      - next
      - results
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Webhook'
    PatchedProjectRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        slug:
          type: string
          minLength: 1
          maxLength: 60
          pattern: ^[-a-zA-Z0-9_]+$
        instructions:
          type: string
          maxLength: 10000
        classes:
          type: array
          items:
            type: string
          maxItems: 100000
        question_kinds:
          type: array
          items:
            $ref: '#/components/schemas/QuestionKind'
        allow_new_classes:
          type: boolean
        image_size:
          type: integer
          maximum: 1024
          minimum: 16
        private:
          type: boolean
        purpose:
          $ref: '#/components/schemas/ProjectPurposeEnum'
        class_descriptions:
          type: object
          additionalProperties:
            type: string
          writeOnly: true
          description: By class name, what it looks like, for a model that reads text.
            An empty text removes one, and classes that are left out keep theirs.
        label_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        random_pair_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        check_share:
          type: number
          format: double
          maximum: 0.5
          minimum: 0
        audit_size:
          type: integer
          maximum: 100000
          minimum: 0
        labellers:
          $ref: '#/components/schemas/LabellersEnum'
        body:
          type: string
          minLength: 1
          maxLength: 500
        automatic_body:
          type: boolean
          nullable: true
          description: Whether a stronger body may take over. Setting `body` or `image_size`
            turns it off.
        head:
          $ref: '#/components/schemas/HeadEnum'
        flips:
          type: boolean
        deep_minutes:
          type: number
          format: double
          maximum: 1440
          minimum: 0.01
        currency:
          type: string
          minLength: 1
          maxLength: 4
        hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        reviewer_hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        pair_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        grid_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        budget:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_goal:
          type: number
          format: double
          maximum: 0.9999
          minimum: 0.5
          nullable: true
          description: The share of the labels that must be shown to be right, such
            as 0.98. Null asks for no proof.
        target_accuracy:
          type: number
          format: double
          maximum: 1
          minimum: 0.01
        lead_measure:
          $ref: '#/components/schemas/LeadMeasureEnum'
    PatchedSourceRequest:
      type: object
      properties:
        path:
          type: string
          minLength: 1
          description: A folder or s3://bucket/prefix. Change it after a move.
        watch_minutes:
          type: number
          format: double
          maximum: 10080
          minimum: 0.1
          nullable: true
          description: Look this often for new files. Null is never.
    PredictRequest:
      type: object
      properties:
        image:
          type: array
          items:
            type: string
            format: binary
          maxItems: 50
          minItems: 1
        top:
          type: integer
          maximum: 100
          minimum: 1
          default: 3
        wait:
          type: integer
          maximum: 60
          minimum: 0
          default: 20
          description: Seconds to wait for the result.
      required:
      - image
    Project:
      type: object
      properties:
        name:
          type: string
          maxLength: 100
        slug:
          type: string
          maxLength: 60
          pattern: ^[-a-zA-Z0-9_]+$
        instructions:
          type: string
          maxLength: 10000
        classes:
          type: array
          items:
            type: string
          maxItems: 100000
        question_kinds:
          type: array
          items:
            $ref: '#/components/schemas/QuestionKind'
        allow_new_classes:
          type: boolean
        image_size:
          type: integer
          maximum: 1024
          minimum: 16
        private:
          type: boolean
        image_count:
          type: integer
          readOnly: true
        answer_count:
          type: integer
          readOnly: true
        purpose:
          $ref: '#/components/schemas/ProjectPurposeEnum'
        label_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        random_pair_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        check_share:
          type: number
          format: double
          maximum: 0.5
          minimum: 0
        audit_size:
          type: integer
          maximum: 100000
          minimum: 0
        labellers:
          $ref: '#/components/schemas/LabellersEnum'
        body:
          type: string
          maxLength: 500
        automatic_body:
          type: boolean
          nullable: true
          description: Whether a stronger body may take over. Setting `body` or `image_size`
            turns it off.
        head:
          $ref: '#/components/schemas/HeadEnum'
        flips:
          type: boolean
        deep_minutes:
          type: number
          format: double
          maximum: 1440
          minimum: 0.01
        currency:
          type: string
          maxLength: 4
        hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        reviewer_hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        pair_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        grid_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        budget:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_goal:
          type: number
          format: double
          maximum: 0.9999
          minimum: 0.5
          nullable: true
          description: The share of the labels that must be shown to be right, such
            as 0.98. Null asks for no proof.
        target_accuracy:
          type: number
          format: double
          maximum: 1
          minimum: 0.01
        lead_measure:
          $ref: '#/components/schemas/LeadMeasureEnum'
      required:
      - answer_count
      - image_count
      - name
    ProjectPurposeEnum:
      enum:
      - classes
      - individuals
      type: string
      description: |-
        * `classes` - Label images with classes that have names, such as species
        * `individuals` - Sort images into groups that need no names: which animal, which product, whose hand
    ProjectRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 100
        slug:
          type: string
          minLength: 1
          maxLength: 60
          pattern: ^[-a-zA-Z0-9_]+$
        instructions:
          type: string
          maxLength: 10000
        classes:
          type: array
          items:
            type: string
          maxItems: 100000
        question_kinds:
          type: array
          items:
            $ref: '#/components/schemas/QuestionKind'
        allow_new_classes:
          type: boolean
        image_size:
          type: integer
          maximum: 1024
          minimum: 16
        private:
          type: boolean
        purpose:
          $ref: '#/components/schemas/ProjectPurposeEnum'
        class_descriptions:
          type: object
          additionalProperties:
            type: string
          writeOnly: true
          description: By class name, what it looks like, for a model that reads text.
            An empty text removes one, and classes that are left out keep theirs.
        label_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        random_pair_share:
          type: number
          format: double
          maximum: 1
          minimum: 0
        check_share:
          type: number
          format: double
          maximum: 0.5
          minimum: 0
        audit_size:
          type: integer
          maximum: 100000
          minimum: 0
        labellers:
          $ref: '#/components/schemas/LabellersEnum'
        body:
          type: string
          minLength: 1
          maxLength: 500
        automatic_body:
          type: boolean
          nullable: true
          description: Whether a stronger body may take over. Setting `body` or `image_size`
            turns it off.
        head:
          $ref: '#/components/schemas/HeadEnum'
        flips:
          type: boolean
        deep_minutes:
          type: number
          format: double
          maximum: 1440
          minimum: 0.01
        currency:
          type: string
          minLength: 1
          maxLength: 4
        hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        reviewer_hourly_rate:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        pair_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        grid_price:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        budget:
          type: number
          format: double
          maximum: 1000000000
          minimum: 0
          nullable: true
        label_goal:
          type: number
          format: double
          maximum: 0.9999
          minimum: 0.5
          nullable: true
          description: The share of the labels that must be shown to be right, such
            as 0.98. Null asks for no proof.
        target_accuracy:
          type: number
          format: double
          maximum: 1
          minimum: 0.01
        lead_measure:
          $ref: '#/components/schemas/LeadMeasureEnum'
      required:
      - name
    Projection:
      type: object
      properties:
        seconds:
          type: number
          format: double
        cost:
          type: number
          format: double
          nullable: true
        answer_count:
          type: integer
        low:
          type: number
          format: double
        middle:
          type: number
          format: double
        high:
          type: number
          format: double
      required:
      - answer_count
      - cost
      - high
      - low
      - middle
      - seconds
    PurposeCost:
      type: object
      properties:
        purpose:
          $ref: '#/components/schemas/PurposeCostPurposeEnum'
        count:
          type: integer
        seconds:
          type: number
          format: double
          nullable: true
        cost:
          type: number
          format: double
          nullable: true
      required:
      - cost
      - count
      - purpose
      - seconds
    PurposeCostPurposeEnum:
      enum:
      - training
      - audit
      - validation
      - check
      - cleaning
      - certificate
      - review
      - wall
      - skipped
      - undone
      - imported
      - bulk
      type: string
      description: |-
        * `training` - Teaching the model
        * `audit` - Audit labels
        * `validation` - Comparing models
        * `check` - Checks and second opinions
        * `cleaning` - Mending doubtful labels
        * `certificate` - Proving the goal
        * `review` - Reviewers' rulings
        * `wall` - Confirming in bulk
        * `skipped` - Skipped
        * `undone` - Undone
        * `imported` - Imported
        * `bulk` - Labelled in the gallery
    Question:
      type: object
      properties:
        id:
          type: integer
        kind:
          $ref: '#/components/schemas/QuestionKind'
        images:
          type: array
          items:
            $ref: '#/components/schemas/ShownImage'
          description: In a grid, the first is the reference.
        companions:
          type: array
          items:
            type: array
            items:
              type: string
          description: Empty, or for each image the thumbnails of a few others of
            its individual.
        revision:
          type: integer
          description: The highest that you have sent for it, or 0.
        suggestions:
          type: array
          items:
            type: string
          description: For a label that the model chose, up to three likely classes,
            best first.
      required:
      - companions
      - id
      - images
      - kind
      - revision
      - suggestions
    QuestionKind:
      enum:
      - pair
      - label
      - grid
      type: string
      description: |-
        * `pair` - pair
        * `label` - label
        * `grid` - grid
    Report:
      type: object
      properties:
        sentence:
          type: string
        advice:
          type: array
          items:
            $ref: '#/components/schemas/Advice'
        lead_measure:
          type: string
        baseline:
          type: number
          format: double
          nullable: true
          description: The lead measure of always guessing the commonest class.
        forecast:
          allOf:
          - $ref: '#/components/schemas/Forecast'
          nullable: true
        projection:
          type: array
          items:
            $ref: '#/components/schemas/Projection'
          description: The lead measure's forecast range.
        audit_labels:
          type: array
          items:
            $ref: '#/components/schemas/Giver'
        costs:
          type: array
          items:
            $ref: '#/components/schemas/PurposeCost'
        question_kinds:
          type: array
          items:
            $ref: '#/components/schemas/KindCost'
        simulated_answer_count:
          type: integer
      required:
      - advice
      - audit_labels
      - baseline
      - costs
      - forecast
      - lead_measure
      - projection
      - question_kinds
      - sentence
      - simulated_answer_count
    Saved:
      type: object
      properties:
        question:
          type: integer
        unpaid:
          type: boolean
          description: It is kept, but came after questions had stopped.
        state:
          allOf:
          - $ref: '#/components/schemas/LeaseStateEnum'
          description: |-
            `open`, or why you should stop.

            * `open` - open
            * `no_images` - no_images
            * `importing` - importing
            * `held_by_others` - held_by_others
            * `planning` - planning
            * `paused` - paused
            * `finished` - finished
            * `excluded` - excluded
        gives_labels:
          type: boolean
          description: Whether you may name images now.
      required:
      - gives_labels
      - question
      - state
      - unpaid
    ShownImage:
      type: object
      properties:
        id:
          type: integer
        url:
          type: string
      required:
      - id
      - url
    SizesRequest:
      type: object
      properties:
        files:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
        bytes:
          type: integer
          maximum: 9007199254740992
          minimum: 0
          format: int64
      required:
      - bytes
      - files
    Source:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        path:
          type: string
          description: A folder or s3://bucket/prefix. Change it after a move.
        watch_minutes:
          type: number
          format: double
          maximum: 10080
          minimum: 0.1
          nullable: true
          description: Look this often for new files. Null is never.
        checked_at:
          type: string
          format: date-time
          readOnly: true
          nullable: true
        trouble:
          type: string
          readOnly: true
          description: Why it cannot be read, or empty.
        images:
          type: integer
          readOnly: true
          description: How many images have their files here.
        missing:
          type: integer
          readOnly: true
          description: Of them, how many files are gone.
        changed:
          type: integer
          readOnly: true
          description: How many files now hold something else.
        unreachable:
          type: integer
          readOnly: true
          description: How many wait for the whole source to come back.
      required:
      - changed
      - checked_at
      - id
      - images
      - missing
      - path
      - trouble
      - unreachable
    StageEnum:
      enum:
      - steady
      - offered
      - due
      - coming
      - stopped
      - lost
      type: string
      description: |-
        * `steady` - steady
        * `offered` - offered
        * `due` - due
        * `coming` - coming
        * `stopped` - stopped
        * `lost` - lost
    Standing:
      type: object
      properties:
        username:
          type: string
        role:
          type: string
          description: Empty for someone who is no longer a member.
        excluded:
          type: boolean
        answer_count:
          type: integer
        seconds:
          type: number
          format: double
          nullable: true
        cost:
          type: number
          format: double
          nullable: true
        checked_count:
          type: integer
        accuracy:
          type: number
          format: double
          nullable: true
        accuracy_low:
          type: number
          format: double
          nullable: true
        accuracy_high:
          type: number
          format: double
          nullable: true
        agreement:
          type: number
          format: double
          nullable: true
        same_error_rate:
          type: number
          format: double
          nullable: true
        different_error_rate:
          type: number
          format: double
          nullable: true
        label_error_rate:
          type: number
          format: double
          nullable: true
        flag:
          nullable: true
          oneOf:
          - $ref: '#/components/schemas/FlagEnum'
          - $ref: '#/components/schemas/NullEnum'
      required:
      - accuracy
      - accuracy_high
      - accuracy_low
      - agreement
      - answer_count
      - checked_count
      - cost
      - different_error_rate
      - excluded
      - flag
      - label_error_rate
      - role
      - same_error_rate
      - seconds
      - username
    Standings:
      type: object
      properties:
        next:
          type: string
          format: uri
          nullable: true
        results:
          type: array
          items:
            $ref: '#/components/schemas/Standing'
      required:
      - next
      - results
    TableKindEnum:
      enum:
      - subjects
      - references
      type: string
      description: |-
        * `subjects` - subjects
        * `references` - references
    TableRequest:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/TableKindEnum'
        file:
          type: string
          format: binary
      required:
      - file
      - kind
    TotalsRequest:
      type: object
      properties:
        totals:
          allOf:
          - $ref: '#/components/schemas/SizesRequest'
          description: Of the whole upload, where only a sample has been sent so far.
    UploadRequest:
      type: object
      properties:
        file:
          type: array
          items:
            type: string
            format: binary
        places:
          description: For each file, `{path}` with its folders. For a piece of a
            large file, `{path, offset, size}`, where `size` is that of the whole.
      required:
      - file
    UseEnum:
      enum:
      - answers
      - truth
      - questions
      type: string
      description: |-
        * `answers` - answers
        * `truth` - truth
        * `questions` - questions
    Webhook:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        url:
          type: string
          maxLength: 2000
        events:
          type: array
          items:
            $ref: '#/components/schemas/EventsEnum'
          description: All of them, unless you choose.
          maxItems: 100
        allow_private:
          type: boolean
        active:
          type: boolean
          readOnly: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - active
      - created_at
      - id
      - url
    WebhookRequest:
      type: object
      properties:
        url:
          type: string
          minLength: 1
          maxLength: 2000
        events:
          type: array
          items:
            $ref: '#/components/schemas/EventsEnum'
          description: All of them, unless you choose.
          maxItems: 100
        allow_private:
          type: boolean
      required:
      - url
    WorkerStatus:
      type: object
      properties:
        online:
          type: integer
        unserved_queues:
          type: array
          items:
            type: string
        active:
          type: array
          items:
            $ref: '#/components/schemas/Job'
        failures:
          type: array
          items:
            $ref: '#/components/schemas/Job'
      required:
      - active
      - failures
      - online
      - unserved_queues
  securitySchemes:
    cookieAuth:
      type: apiKey
      in: cookie
      name: samekind_session
    token:
      type: apiKey
      in: header
      name: Authorization
      description: '`Token`, a space, and a token from your account page.'
