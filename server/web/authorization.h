/* The Authorization header. */
#ifndef SERVER_WEB_AUTHORIZATION_H
#define SERVER_WEB_AUTHORIZATION_H

/* The password in "Bearer PASSWORD", or in Basic with any user's name, or else null. It is
 * decoded in place. */
const char *authorization_password(char *header);
#endif
