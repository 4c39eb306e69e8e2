"""The day's forecast from Open-Meteo, for the place that the settings name."""

import re
from datetime import date
from typing import Any

from pydantic import BaseModel

from memory.errors import DaybreakError
from tools.env import base_url
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import fold, shorten

_COORDINATES = re.compile(r"\s*(-?\d{1,2}(?:\.\d+)?)\s*[, ]\s*(-?\d{1,3}(?:\.\d+)?)\s*")
_DAILY = "weather_code,temperature_2m_min,temperature_2m_max,precipitation_probability_max,sunrise,sunset"
_COUNTRY_CODES = {"uk": "gb", "usa": "us"}
# The postal codes of states and provinces, which Open-Meteo knows only by name.
_STATES = (
    "AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,"
    "DC District of Columbia,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,"
    "KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,"
    "MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,"
    "NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,PA Pennsylvania,RI Rhode Island,"
    "SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,"
    "WV West Virginia,WI Wisconsin,WY Wyoming,AB Alberta,BC British Columbia,MB Manitoba,NB New Brunswick,"
    "NL Newfoundland and Labrador,NS Nova Scotia,ON Ontario,PE Prince Edward Island,QC Quebec,SK Saskatchewan,"
    "ACT Australian Capital Territory,NSW New South Wales,NT Northern Territory,QLD Queensland,SA South Australia,"
    "TAS Tasmania,VIC Victoria,WA Western Australia"
)
_STATE_CODES = {name: code for code, _, name in (state.partition(" ") for state in _STATES.lower().split(","))}
# "Richmond, CA" is in California, though Canada's is larger. "London, CA" is in Canada, whose London is far larger.
_STATE_POPULATION_FACTOR = 20
_SKIES = {
    "clear": (0,),
    "mainly clear": (1,),
    "partly cloudy": (2,),
    "overcast": (3,),
    "fog": (45, 48),
    "drizzle": (51, 53, 55),
    "freezing rain": (56, 57, 66, 67),
    "light rain": (61,),
    "rain": (63,),
    "heavy rain": (65,),
    "light snow": (71, 77),
    "snow": (73,),
    "heavy snow": (75,),
    "showers": (80, 81),
    "heavy showers": (82,),
    "snow showers": (85, 86),
    "thunderstorms": (95,),
    "thunderstorms with hail": (96, 99),
}


class Weather(BaseModel):
    place: str
    sky: str | None
    low: int | None
    high: int | None
    unit: str
    rain_percent: int | None
    sunrise: str | None
    sunset: str | None

    @property
    def outlook(self) -> str:
        """The sky, the temperatures and the chance of rain as one phrase."""
        temperature = f"{self.low} to {self.high} {self.unit}"
        if self.low is None:
            temperature = "" if self.high is None else f"up to {self.high} {self.unit}"
        elif self.high is None:
            temperature = f"down to {self.low} {self.unit}"
        rain = f"{self.rain_percent}% chance of rain or snow" if self.rain_percent else ""
        return ", ".join(filter(None, [self.sky, temperature, rain]))


def todays_weather(run: Run) -> Weather | None:
    """Today's forecast for the place in the settings. None if none is set, or, with a warning, if it fails."""
    if not (place := run.settings.of(PersonalSources).weather.strip()):
        return None
    try:
        return _forecast(*_locate(place), run.today, imperial=run.settings.of(PersonalSources).units == "imperial")
    except DaybreakError as error:
        run.warn(f"No weather for {place}: {error}")
    except (LookupError, TypeError, ValueError, AttributeError):
        run.warn(f"No weather for {place}: Open-Meteo's answer could not be understood.")
    return None


def _get_json(url: str, **query: str | float) -> Any:
    from tools.web.http import request

    return request(url, params=query).json()


def _locate(place: str) -> tuple[str, float, float]:
    """The label, latitude and longitude of a place given as "Town", "Town, Region" or "latitude, longitude"."""
    if match := _COORDINATES.fullmatch(place):
        return place, float(match[1]), float(match[2])
    name, *regions = (part.strip() for part in place.split(","))
    base = base_url("OPEN_METEO_GEOCODING_URL", "https://geocoding-api.open-meteo.com")
    wanted = {_COUNTRY_CODES.get(fold(region), fold(region).removeprefix("the ")) for region in regions}
    fitting = []
    for found in _get_json(f"{base}/v1/search", name=name, count=100 if regions else 1).get("results", []):
        state = _STATE_CODES.get(fold(found.get("admin1", "")))
        known = [fold(found.get(key, "")) for key in ("country", "country_code", "admin1", "admin2")]
        if wanted <= {state, *(region.removeprefix("the ") for region in known)}:
            fitting.append((found, state in wanted))
    if not fitting:
        raise DaybreakError('Open-Meteo knows no such place. Write it as "Town, Region", or as "latitude, longitude".')
    found, by_state = next((fit for fit in fitting if fit[1]), fitting[0])
    if found.get("population", 0) * _STATE_POPULATION_FACTOR < fitting[0][0].get("population", 0):
        found, by_state = fitting[0]
    # A code is spelt out and the country shown, so that the wrong Paris is noticed.
    meant = found.get("admin1" if by_state else "country")
    shown = [meant or region if len(region) <= 3 else region for region in regions] or [found.get("country_code")]
    label = ", ".join(filter(None, [found["name"], *dict.fromkeys(shown)]))
    return shorten(label, 60), found["latitude"], found["longitude"]


def _forecast(place: str, latitude: float, longitude: float, day: date, *, imperial: bool) -> Weather:
    url = base_url("OPEN_METEO_URL", "https://api.open-meteo.com") + "/v1/forecast"
    scale, unit = ("fahrenheit", "°F") if imperial else ("celsius", "°C")
    wanted = {"daily": _DAILY, "timezone": "auto", "start_date": str(day), "end_date": str(day)}
    daily = _get_json(url, latitude=latitude, longitude=longitude, **wanted, temperature_unit=scale)["daily"]
    values = {}
    if str(day) in daily["time"]:
        values = {name: column[daily["time"].index(str(day))] for name, column in daily.items()}
    low, high, rain = (
        None if values.get(name) is None else round(values[name])
        for name in ("temperature_2m_min", "temperature_2m_max", "precipitation_probability_max")
    )
    sunrise, sunset = (str(values.get(name) or "")[11:16] or None for name in ("sunrise", "sunset"))
    sky = next((sky for sky, codes in _SKIES.items() if values.get("weather_code") in codes), None)
    weather = Weather(
        place=place, sky=sky, low=low, high=high, unit=unit, rain_percent=rain, sunrise=sunrise, sunset=sunset
    )
    if not weather.outlook:
        raise DaybreakError(f"Open-Meteo has no forecast for {day}.")
    return weather
