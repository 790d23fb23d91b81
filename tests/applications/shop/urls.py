from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

urlpatterns = [path("api/schema/", SpectacularAPIView.as_view()), path("api/", include("oscarapi.urls"))]
