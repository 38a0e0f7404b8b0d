"""The exact solution of the Riemann problem between two ideal gases."""

from collections import namedtuple
from math import sqrt

State = namedtuple("State", "density velocity pressure gamma")


def sound_speed(state):
    return sqrt(state.gamma * state.pressure / state.density)


def behind_wave(state, pressure):
    """The density, and the gain of velocity towards `state`, behind a wave that brings it to `pressure`."""
    g, ratio = state.gamma, pressure / state.pressure
    if ratio > 1:
        density = state.density * ((g + 1) * ratio + g - 1) / ((g - 1) * ratio + g + 1)
        return density, sqrt((pressure - state.pressure) * max(1 / state.density - 1 / density, 0))
    return state.density * ratio ** (1 / g), 2 * sound_speed(state) / (g - 1) * (ratio ** ((g - 1) / (2 * g)) - 1)


def plateau(left, right):
    """The pressure and the velocity between the two waves."""
    low, high = 1e-30, 1e30
    for _ in range(100):
        pressure = sqrt(low * high)
        if left.velocity - behind_wave(left, pressure)[1] > right.velocity + behind_wave(right, pressure)[1]:
            low = pressure
        else:
            high = pressure
    return pressure, left.velocity - behind_wave(left, pressure)[1]


def density_at(left, right, star, speed):
    """The density at x / t = `speed`; `star` is the plateau."""
    pressure, velocity = star
    state = right
    if speed < velocity:
        state, velocity, speed = left._replace(velocity=-left.velocity), -velocity, -speed
    density = behind_wave(state, pressure)[0]
    if pressure > state.pressure:
        shock = (density * velocity - state.density * state.velocity) / (density - state.density)
        return density if speed < shock else state.density
    g = state.gamma
    sound_ratio = (2 + (g - 1) * (speed - state.velocity) / sound_speed(state)) / (g + 1)
    return min(max(state.density * max(sound_ratio, 0) ** (2 / (g - 1)), density), state.density)
