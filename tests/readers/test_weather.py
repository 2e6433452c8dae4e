import pytest

from fleetsim import InputError
from fleetsim.readers.weather import read_weather
from fleetsim.readers.weather_records import Weather

HEADER = "time,temperature_c\n"


def read(text, time_unit=None, date_order=None, encoding="utf-8"):
    return read_weather(text.encode(encoding), "w.csv", time_unit, date_order)


def pairs(weather):
    return list(zip(weather.times_h.tolist(), weather.ambient_c.round(9).tolist(), strict=True))


def test_the_empty_record():
    assert (pairs(Weather()), Weather().notes) == ([], ())


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2024-07-13 06:00,-2.5\n2024-07-13 07:30,20\n",
        HEADER + "2024-07-13T05:30Z,20\n2024-07-13T06:00+02:00,-2.5\n",
        HEADER + "1720850400,-2.5\n1720855800,20\n",
        "Station 4\n\nDate/Time;Wind;Temperature (°C)\n13.07.2024 06:00;3;-2,5\n13.07.2024 07:30;;20\n",
        "Temp_F\tTimestamp\n27.5\t7/13/2024 6:00 AM\n68\t7/13/2024 7:30 AM\n",
        "Date,Time,Air temp [deg C]\n2024-07-13,06:00,-2.5\n2024-07-13,07:30,20\n",
        "time_min,temp_f,temp_c\n360,28,-2.5\n450,68,20\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_spellings_of_one_log(text, encoding):
    weather = read(text, encoding=encoding)
    assert (pairs(weather), weather.notes) == ([(6, -2.5), (7.5, 20)], ())


def test_bare_numbers_are_hours_unless_told():
    text = HEADER + "-1,5\n2,6\n"
    assert pairs(read(text)) == [(-1, 5), (2, 6)]
    assert "ambient.time_unit" in read(text).notes[0]
    assert (pairs(read(text, "days")), read(text, "days").notes) == ([(-24, 5), (48, 6)], ())


def test_a_spreadsheets_dates_count_from_their_first_midnight():
    assert pairs(read(HEADER + "45486.25,5\n45487,6\n", "days")) == [(6, 5), (24, 6)]


def test_the_order_of_day_and_month_can_be_set():
    text = HEADER + "01/02/2024,5\n02/02/2024,6\n"
    assert read(text, date_order="day_first").times_h.tolist() == [0, 24]
    assert read(text, date_order="month_first").times_h.tolist() == [0, 31 * 24]


def test_equal_times_are_averaged():
    weather = read(HEADER + "1,9\n2,8\n2,7\n3,6\n", "hours")
    assert pairs(weather) == [(1, 9), (2, 7.5), (3, 6)]
    assert weather.notes == ("Rows of ambient.file that share a time were averaged: 2, the first on line 3.",)


def test_missing_readings_and_long_gaps_are_told():
    weather = read(HEADER + "0,1\n1,2\n2,\n3,NaN\n31,3\n", "hours")
    assert pairs(weather) == [(0, 1), (1, 2), (31, 3)]
    empty, gap = weather.notes
    assert "2, the first on line 4" in empty
    assert "30 hours after hour 1" in gap


def test_one_reading_is_enough():
    assert pairs(read(HEADER + "0,25\n")) == [(0, 25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "has no rows"),
        (HEADER + "0,\n", "holds no temperatures"),
        ("0,20\n", "no header row"),
        ("time,humidity\n0,20\n", "line 1: has no column for the temperature"),
        ("when,temp_c\n0,20\n", "line 1: has no column for the time"),
        ("time,Temperature\n0,20\n", "line 1: .*'Temperature' has no unit. Name it temperature_c"),
        ("time,temp_c,air_temp_c\n0,20,21\n", "line 1: .* could each be the temperature"),
        ("time,timestamp,temp_c\n0,1,21\n", "line 1: .* could each be the time"),
        ("date,time,temp_c\n2024-07-13,6,21\n", "line 2, column time: '6' is no time of day"),
        (HEADER + "0,20\n1,9999\n", "line 3, column temperature_c: '9999' is not from -90 to 60 C"),
        (HEADER + "0,293.15\n", "line 2.*Kelvin"),
        (HEADER + "0,75\n", "line 2.*temperature_f"),
        (HEADER + "0,-99\n", "line 2"),
        ("time,temp_f\n0,141\n", "line 2.*-130 to 140 F"),
        ("time,temp_f\n0,-99\n", "line 2.*no reading"),
        (HEADER + "iso8601,°F\n0,20\n", "line 2: looks like a row of units .'iso8601', '°F'"),
        ("2024-07-13,20\n" + HEADER + "2024-07-14,21\n", "line 1: looks like a reading"),
        (HEADER + "0,warm\n", "line 2.*not a number"),
        (HEADER + "0,20,5\n", "line 2: has 3 cells"),
        (HEADER + "0,20\n,21\n", "line 3, column time: an empty cell is no time"),
        (HEADER + "0,20\nTotal,20\n", "line 3.*totals"),
        (HEADER + "01/02/2024,20\n", "line 2.*ambient.date_order"),
        (HEADER + "45486.25,20\n", "line 2.*spreadsheet's date. Set ambient.time_unit"),
        ("time_days,temp_c\n1e308,20\n", "line 2.*too large"),
    ],
)
def test_refusals_name_the_file_and_line(text, message):
    with pytest.raises(InputError, match=rf"^w\.csv.*{message}"):
        read(text)
