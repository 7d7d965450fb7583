import random
from itertools import pairwise

from firmware_bridge.protocol.frames import LONGEST_BYTES, Frame, FrameReader
from firmware_bridge.protocol.messages import MOST_READ_SAMPLES


def random_frame(rng):
    body = bytes(rng.choice([0, 255, rng.randrange(256)]) for _ in range(rng.choice([0, 1, 245, 246, 600])))
    return Frame(1, rng.randrange(256), rng.getrandbits(32), rng.getrandbits(16), body)


def test_frames_survive_any_junk_between_them_and_any_split():
    rng = random.Random(0)
    for _ in range(100):
        frames = [random_frame(rng) for _ in range(4)]
        stream = b"".join(rng.randbytes(rng.randrange(50)) + frame.to_bytes() for frame in frames)
        cuts = [0, *sorted(rng.sample(range(len(stream)), 5)), len(stream)]
        reader = FrameReader()
        assert [frame for a, b in pairwise(cuts) for frame in reader.feed(stream[a:b])] == frames


def test_no_flipped_bit_or_lost_byte_passes():
    sent = Frame(1, 0x85, 7, 9, bytes(range(40))).to_bytes()
    for place in range(1, len(sent) - 1):
        assert FrameReader().feed(sent[:place] + sent[place + 1 :]) == []
        for bit in range(8):
            assert FrameReader().feed(sent[:place] + bytes([sent[place] ^ 1 << bit]) + sent[place + 1 :]) == []


def test_endless_junk_takes_no_more_memory_than_a_frame():
    reader = FrameReader()
    for _ in range(50):
        reader.feed(b"x" * 1000)
    assert len(reader.pending) <= LONGEST_BYTES


def test_the_longest_reply_fits_a_windows_receive_buffer():
    assert len(Frame(1, 0x85, 2**32 - 1, 2**16 - 1, b"\xff" * 2 * MOST_READ_SAMPLES).to_bytes()) <= 4096
