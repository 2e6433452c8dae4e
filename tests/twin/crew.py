"""Technicians and their shifts."""

from dataclasses import dataclass

import simpy

from tests.twin.clock import DAY, HOUR, MINUTE

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@dataclass(eq=False)
class Ticket:
    turned: simpy.Event  # a technician came or left
    attended: bool = False


class Crew:
    """Keeps tickets in order of arrival. With n technicians on duty, the first n are being worked on."""

    def __init__(self, fleet):
        self.fleet = fleet
        self.tickets = []
        shifts = fleet.scenario.repair.shifts.values()
        self.on_duty = 0 if shifts else None
        for shift in shifts:
            fleet.env.process(self._keep(shift))

    def work(self, host, seconds, waiting_state, working_state):
        env = self.fleet.env
        ticket = Ticket(env.event())
        self.tickets.append(ticket)
        while True:
            host.repair_state = waiting_state
            self.fleet.changed()
            yield ticket.turned
            host.repair_state = working_state
            self.fleet.changed()
            began, done = env.now, env.timeout(seconds)
            if done in (yield done | ticket.turned):
                break
            seconds -= env.now - began
        self.tickets.remove(ticket)

    def assign(self):
        for place, ticket in enumerate(self.tickets):
            attended = self.on_duty is None or place < self.on_duty
            if attended != ticket.attended:
                ticket.attended = attended
                ticket.turned.succeed()
                ticket.turned = self.fleet.env.event()

    def _keep(self, shift):
        env = self.fleet.env
        start, end = _seconds(shift.start), _seconds(shift.end)
        if end <= start:
            end += DAY
        day = int(env.now // DAY) - 1  # yesterday's shift may still be on
        while True:
            if WEEKDAYS[day % 7] in shift.days:
                for time, change in ((start, shift.technicians), (end, -shift.technicians)):
                    yield env.timeout(max(0, day * DAY + time - env.now))
                    self.on_duty += change
                    self.fleet.changed()
            day += 1


def _seconds(time_of_day):
    hours, minutes = time_of_day.split(":")
    return int(hours) * HOUR + int(minutes) * MINUTE
