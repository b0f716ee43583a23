/* The voice for people in netcat or telnet. */
#ifndef SERVER_SESSION_TYPED_VOICE_H
#define SERVER_SESSION_TYPED_VOICE_H
#include "server/session/voice.h"

/* Has the session served in words from now on, beginning with this line. */
void typed_voice_take_over(struct session *session, struct cn_span line);
#endif
