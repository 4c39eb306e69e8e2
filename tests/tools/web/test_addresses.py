"""The address rule, as a pure function: nothing here opens a http."""

from contextlib import nullcontext
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.web import http
from tools.web.addresses import Reach, endpoint, is_public
from tools.web.pacing import Pace, Pacer

PUBLIC = "93.184.216.34"


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 "  # noqa: SIM905
    "::1 :: fe80::1%eth0 fd00::1 fec0::1 ff0e::1 ::10.0.0.1".split(),
)
def test_private_addresses_are_not_public(address):
    assert not is_public(address)


def test_ordinary_addresses_are_public():
    assert is_public(PUBLIC)
    assert is_public("2606:2800:220:1::1")


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_wrapping_an_address_in_ipv6_changes_nothing(ip):
    six_to_four = IPv6Address(b"\x20\x02" + ip.packed + bytes(10))
    for wrapped in (f"::ffff:{ip}", f"64:ff9b::{ip}", str(six_to_four)):
        assert is_public(wrapped) == is_public(str(ip))


def test_only_the_very_host_and_port_that_was_configured_may_be_private():
    reach = Reach(endpoint("http://NAS.local:8080/feed"))
    assert reach.allows("nas.local", 8080, "192.168.1.5")
    assert not reach.allows("nas.local", 22, "192.168.1.5")
    assert not reach.allows("example.org", 8080, "192.168.1.5")
    assert reach.allows("example.org", 8080, PUBLIC)


def test_a_configured_server_may_move_to_https():
    assert Reach(endpoint("http://nas.local/")).allows("nas.local", 443, "192.168.1.5")


def test_local_only_beats_a_configured_server():
    reach = Reach(("localhost", 80), loopback_only=True)
    assert reach.allows("localhost", 80, "127.0.0.1")
    assert not reach.allows("localhost", 80, PUBLIC)


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://a/", "javascript:x", "http://", "http://[", "http://a:b", ""]
)
def test_other_urls_have_no_endpoint(url):
    assert endpoint(url) is None


@given(st.lists(st.floats(0, 2), max_size=30), st.integers(1, 4))
def test_pacing_never_exceeds_the_rate(pauses, requests):
    pacer, now, turns = Pacer(), 0.0, []
    for pause in pauses:
        now += pause
        if (wait := pacer.reserve("a", Pace(requests, 3), now)) is not None:
            turns.append(now + wait)
    assert all(later - earlier > 2.999 for earlier, later in zip(turns, turns[requests:], strict=False))


def test_pacing_is_per_host_and_gives_up_on_a_long_wait():
    pacer, pace = Pacer(), Pace(1, 20)
    assert [pacer.reserve(host, pace, 0) for host in "abaa"] == [0, 0, 20, None]


def test_a_page_fetch_does_not_erase_an_apis_pace():
    pacer, api = Pacer(), Pace(10, 60)
    for second in range(10):
        assert pacer.reserve("wiki", api, second) == pacer.reserve("wiki", Pace(2, 1), second) == 0
    assert pacer.reserve("wiki", api, 10) == 50


@pytest.mark.parametrize(
    ("host", "others", "allowed"),
    [("news.test", "198.18.0.9", True), ("news.test", PUBLIC, False), ("198.18.0.7", "198.18.0.9", False)],
)
def test_a_vpns_stand_in_address_counts_only_where_every_name_gets_one(monkeypatch, host, others, allowed):
    monkeypatch.setattr(http, "_resolve", lambda name, port: ["198.18.0.7" if name == host else others])
    with nullcontext() if allowed else pytest.raises(http.AddressRefused):
        assert http.allowed_addresses(host, 443, Reach(None)) == ["198.18.0.7"]
