from tests.query_cost import grow, work_of


def test_a_page_does_not_slow_as_images_and_answers_grow(project, owner, publish, shown):
    costs = []
    for count in (200, 3800):
        images = grow(project, owner, count)
        publish(dict.fromkeys(images, ("lime", 0.9)))
        costs.append(work_of(shown))
    assert costs[1] < 3 * costs[0], costs
