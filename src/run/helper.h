/*
 * The privileged side of `run`: guards the waiting job, relays its events, and clears up when the
 * command ends. It does all that even if the supervisor is killed.
 */
#pragma once

/* Leaves the session and every descriptor but the channel behind. */
_Noreturn void helper_main(int channel);
