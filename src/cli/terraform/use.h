/* `guestip terraform use`: makes one project run our providers in place of the peers. */
#pragma once

/* These work on the current folder, and return the status to exit with. */
int terraform_use(void);
int terraform_undo(void);
