/* QEMU's MPS2 AN386 board, cut down to 512 KiB of flash and 256 KiB of memory. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  /* The stack is first, so that it cannot overflow into the data. */
  STACK : ORIGIN = 0x20000000, LENGTH = 48K
  RAM   : ORIGIN = 0x20000000 + 48K, LENGTH = 256K - 48K
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);
