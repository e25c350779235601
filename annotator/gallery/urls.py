from django.urls import path

from annotator.gallery import api, classes, group_api, group_pages, maps, views

API = "api/v1/projects/<slug:slug>"

app_name = "gallery"
urlpatterns = [
    path("projects/<slug:slug>/gallery/", views.gallery_page, name="images"),
    path("projects/<slug:slug>/gallery/<int:image_id>/", views.image_page, name="image"),
    path("projects/<slug:slug>/gallery/act/", views.act, name="act"),
    path("projects/<slug:slug>/gallery/groups/", views.groups_page, name="groups"),
    path("projects/<slug:slug>/gallery/map/", maps.map_page, name="map"),
    path("projects/<slug:slug>/classes/", classes.classes_page, name="classes"),
    path("projects/<slug:slug>/classes/<int:class_id>/", classes.class_page, name="class"),
    path("api/v1/projects/<slug:slug>/images/", api.ImagesView.as_view(), name="list"),
    path("api/v1/projects/<slug:slug>/map/", maps.MapView.as_view(), name="map-data"),
    path("api/v1/projects/<slug:slug>/map.csv", maps.MapTableView.as_view(), name="map-csv"),
    path("projects/<slug:slug>/groups/", group_pages.groups_page, name="all-groups"),
    path("projects/<slug:slug>/groups/<int:number>/", group_pages.group_page, name="group"),
    path("projects/<slug:slug>/groups/change/", group_pages.change_groups, name="change-groups"),
    path(f"{API}/groups/", group_api.GroupsView.as_view(), name="group-list"),
    path(f"{API}/image-groups/", group_api.MembersView.as_view(), name="image-groups"),
    path(f"{API}/group-estimates/", group_api.GroupEstimatesView.as_view(), name="group-estimates"),
    path(f"{API}/group-edits/", group_api.EditsView.as_view(), name="group-edits"),
]
