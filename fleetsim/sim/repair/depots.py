"""A store of one part that stands between several clusters and the supplier."""

from simpy import Environment, Event

from fleetsim.models.sampling import sampler
from fleetsim.models.steps import Steps
from fleetsim.scenario import federation
from fleetsim.sim.repair.stock import Stock
from fleetsim.sim.repair_books import RepairBooks


class Depot:
    """It sends each part by itself, first come, first served."""

    def __init__(self, env: Environment, name: str, spec: federation.Depot, delays: Steps) -> None:
        self._env, self._name, self._ship_h = env, name, sampler(spec.ship_h)
        self._books = RepairBooks(env)
        self._stock = Stock(env, name, spec, delays, self._books)
        self.shelf_h: list[float] = []
        """The part-hours of each measured day."""

    def order(self, u: float, delay: float) -> Event:
        """An event for the part's arrival. `delay` is the cluster's factor on the time in transit."""
        arrival = self._env.event()

        def arrive(_: Event) -> None:
            arrival.succeed()

        def ship(_: object = None) -> None:
            # The low digits of `u` are as good as a draw of their own.
            transit_h = self._ship_h(max(u * 2**20 % 1, 2**-33)) * delay
            self._env.timeout(transit_h).callbacks.append(arrive)

        if turn := self._stock.take(u, 0.0):
            turn.callbacks.append(ship)
        else:
            ship()
        return arrival

    def close_day(self, *, measuring: bool) -> None:
        page = self._books.turn_page()
        if measuring:
            self.shelf_h.append(page["stock", self._name])

    def check(self) -> None:
        self._stock.check()
