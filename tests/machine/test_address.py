import psutil

from handfoot_harness.machine.address import Address


def test_an_address_to_pass_on_names_this_machine_instead_of_every_interface():
    own = {each.address for addresses in psutil.net_if_addrs().values() for each in addresses}
    shown = Address("0.0.0.0", 7).for_other_machines()
    assert shown.host in own and shown.port == 7
    assert Address("localhost", 7).for_other_machines() == Address("localhost", 7)
