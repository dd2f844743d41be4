"""The controller against a dictionary, with requests that overlap one another and the background work."""

import random

import simpy
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from unerase.simulator.device.caretaker import OutOfRoom
from unerase.simulator.device.controller import Controller
from unerase.simulator.device.pages import LOST, Outcome, Reading, sectors_of
from unerase.simulator.device.settings import Device
from unerase.simulator.device.wear import US_PER_DAY, Wear
from unerase.simulator.recovery.layering import Status

SECTORS = 3
PAGES = st.integers(0, 10**6)
PARTS = st.sampled_from([range(SECTORS), range(SECTORS), range(1), range(1, SECTORS)])


class FlakyReader:
    """Loses sectors at random, and remembers every one that it ever lost."""

    sectors_per_page, noiseless = SECTORS, False

    def __init__(self, loss):
        self.loss, self.lost, self.rng = loss, set(), random.Random(0)

    def read(self, die, content, wanted, size, exposure):
        for _ in range(self.rng.choice([1, 1, 3])):
            yield from die.sense(size)
        sectors = list(sectors_of(content, SECTORS))
        for at in wanted:
            if self.rng.random() < self.loss:
                self.lost.add(sectors[at])
                sectors[at] = LOST
        failed = any(sectors[at] == LOST for at in wanted)
        return Reading(tuple(sectors), Outcome(Status.FAILED if failed else Status.VERIFIED))


class Drive(RuleBasedStateMachine):
    @initialize(
        loss=st.sampled_from([0, 0.02]),
        options=st.fixed_dictionaries(
            {
                "dies_per_channel": st.integers(1, 2),
                "pages_per_block": st.integers(1, 5),
                "fill_percent": st.sampled_from([100, 55, 0]),
                "cleaning": st.sampled_from(["greedy", "fifo"]),
                "reserve_blocks": st.integers(1, 2),
                "wear_gap_cycles": st.sampled_from([2, 64]),
                "refresh_days": st.sampled_from([None, 1e-4]),
                "refresh_reads_per_page": st.sampled_from([None, 2]),
                "retire_after_failures": st.sampled_from([None, 2]),
                "retire_at_cycles": st.sampled_from([None, None, 9]),
            }
        ),
    )
    def build(self, loss, options):
        self.device = Device(channels=1, blocks_per_die=12, spare_percent=40, **options)
        self.env, self.reader = simpy.Environment(), FlakyReader(loss)
        self.controller = Controller(self.env, self.device, Wear(self.device), self.reader)
        self.expected = {
            page: list(sectors_of(page * SECTORS, SECTORS)) for page in range(self.device.filled_pages)
        }
        self.fresh, self.writes, self.running, self.dead = 10**6, 0, [], False

    @rule(pages=st.lists(PAGES, min_size=1, max_size=30), part=PARTS)
    def write(self, pages, part):
        for page in (page % self.device.host_pages for page in pages):
            self.fresh, self.writes = self.fresh + SECTORS, self.writes + 1
            new = range(self.fresh, self.fresh + SECTORS)
            old = self.expected.get(page, new)
            self.expected[page] = [new[at] if at in part else old[at] for at in range(SECTORS)]
            self.running.append(self.env.process(self.controller.write(page, part, self.fresh)))

    @rule(page=PAGES)
    def trim(self, page):
        page %= self.device.host_pages
        self.expected.pop(page, None)
        self.running.append(self.env.process(self.controller.trim(page)))

    @rule(pages=st.lists(PAGES, min_size=1, max_size=10), part=PARTS)
    def read(self, pages, part):
        for page in (page % self.device.host_pages for page in pages):
            self.running.append(self.env.process(self.check_read(page, part, self.expected.get(page))))

    @rule(wait_us=st.sampled_from([1, 100, 2000, 50_000, 1e-4 * US_PER_DAY]))
    def let_time_pass(self, wait_us):
        self.run(self.env.now + wait_us)

    def check_read(self, page, part, expected):
        reading = yield from self.controller.read(page, part, 512)
        assert (reading is None) == (expected is None)
        for at in part if reading else ():
            if reading.content[at] != expected[at]:
                assert reading.content[at] == LOST and reading.outcome.status == Status.FAILED
                assert expected[at] in self.reader.lost

    def run(self, until):
        try:
            if not self.dead:
                self.env.run(until)
        except OutOfRoom:
            assert any(bank.mapping.retired for bank in self.controller.banks)
            self.dead = True

    @invariant()
    def counters_add_up(self):
        counters, size = self.controller.counters, self.device.pages_per_block
        moves = sum(
            count for name, count in vars(counters).items() if name.endswith("_moves") and "lost" not in name
        )
        assert counters.programs == counters.host_writes + moves
        assert counters.erased_blocks == sum(
            b.erases for bank in self.controller.banks for b in bank.mapping.blocks
        )
        assert counters.sectors_lost_in_moves <= len(self.reader.lost)
        for mapping in (bank.mapping for bank in self.controller.banks):
            owners = range(self.device.host_pages // self.device.dies)
            places = {owner: place for owner in owners if (place := mapping.locate(owner))}
            assert all(mapping.owners(block)[page] == owner for owner, (block, page) in places.items())
            for block in mapping.blocks:
                assert block.valid == sum(place[0] is block for place in places.values())
            assert not any(block.valid for block in mapping.retired)
            used = len(mapping.owners(mapping.open)) if mapping.open else 0
            taken = size * (len(mapping.closed) + len(mapping.retired)) + used
            assert 0 <= mapping.free_pages == size * len(mapping.blocks) - taken

    def teardown(self):
        if hasattr(self, "env"):
            self.read(range(self.device.host_pages), range(SECTORS))
            self.run(self.env.all_of(self.running))
            assert self.dead or self.controller.counters.host_writes == self.writes
            self.counters_add_up()


Drive.TestCase.settings = settings(max_examples=120, stateful_step_count=40)
TestDrive = Drive.TestCase
