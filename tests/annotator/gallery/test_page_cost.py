from tests.factories import make_images
from tests.query_cost import work_of


def test_a_page_does_not_slow_as_images_grow(project, publish, shown):
    costs = []
    for count in (200, 3800):
        publish(dict.fromkeys(make_images(project, count), ("lime", 0.9, "predicted", -1)))
        costs.append(work_of(shown))
    assert costs[1] < 3 * costs[0], costs
