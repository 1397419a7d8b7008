"""A network for every city is a minimum spanning tree, whose cost is known from elsewhere."""

import networkx as nx

import fastttr as ttr


def test_all_of_the_usa_takes_78_cars(usa):
    for hub in usa.cities:
        network = ttr.cheapest_network(usa, [(hub, city) for city in usa.cities if city != hub])
        routes = [usa.routes[i] for i in network.routes]
        tree = nx.Graph((route.city_a, route.city_b) for route in routes)
        assert (network.cost, network.exact) == (78, True)
        assert sum(route.length for route in routes) == 78
        assert nx.is_tree(tree)
        assert len(tree) == 36
