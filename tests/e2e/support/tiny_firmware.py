"""Firmware for a PC that does nothing but obey its power button, and so boots at almost no cost."""

SIZE = 64 * 1024

# Real-mode code, at F000:0000. Each line is one instruction, or a few that belong together.
SETUP = """
    66 b8 40 0b 00 80  ba f8 0c  66 ef   # select the PIIX4's register for its power ports
    66 b8 01 06 00 00  ba fc 0c  66 ef   # put those ports at 0x600
    66 b8 80 0b 00 80  ba f8 0c  66 ef   # select the register that enables them
    b0 01  ba fc 0c  ee                  # enable them
    b8 00 01  ba 02 06  ef               # listen to the power button
    2e 0f 01 16 00 02                    # load the descriptor table
    0f 20 c0  0c 01  0f 22 c0            # enter protected mode
    bb 08 00  8e c3                      # let ES reach all 4 GiB
    24 fe  0f 22 c0                      # leave protected mode
    26 67 66 c7 05 f0 00 e0 fe  ff 01 00 00  # enable the APIC
    26 67 66 c7 05 50 03 e0 fe  00 07 00 00  # have it pass the timer's ticks on
    bc 00 70                             # a stack
    c7 06 00 00 00 01  c7 06 02 00 00 f0 # the handler of a tick is at F000:0100
    b0 fe  e6 21                         # mask every other interrupt
    fb  f4  eb fd                        # sleep between ticks, for ever
"""
ON_TICK = """
    ba 00 06  ed  f6 c4 01  74 07        # unless the button was pressed, skip the next line
    b8 00 20  ba 04 06  ef               # power off
    b0 20  e6 20  cf                     # acknowledge the tick, and return
"""
DESCRIPTORS = "0f 00 00 02 0f 00 00 00  ff ff 00 00 00 93 8f 00"
ON_RESET = "ea 00 00 00 f0"


def image():
    contents = bytearray(SIZE)
    for offset, listing in ((0, SETUP), (0x100, ON_TICK), (0x200, DESCRIPTORS), (0xFFF0, ON_RESET)):
        code = bytes.fromhex(" ".join(line.split("#")[0] for line in listing.splitlines()))
        contents[offset : offset + len(code)] = code
    return bytes(contents)
