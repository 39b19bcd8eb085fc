/* Asks a guest whether it holds an address, with ARP or NDP frames that we build ourselves. */
#include "wire/frame-asker.h"

#include "wire/filter.h"

#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    ANSWER_SIZE = 256,
    ANSWERS_PER_TURN = 256,

    /* The socket's filter runs for each of the host's frames, so it is closed when idle. */
    IDLE_LIFE_S = 5,
};

struct FrameAsker {
    Workers *workers;
    ReceivedAnswerFunc on_answer;
    void *data;

    Watch watch;
    Timer idle;
    bool is_forbidden;
};

static void on_readable(GIOCondition condition, void *data)
{
    const FrameAsker *asker = data;

    for (int i = 0; i < ANSWERS_PER_TURN; i++) {
        uint8_t frame[ANSWER_SIZE];
        struct sockaddr_ll device = { 0 };
        socklen_t device_size = sizeof device;
        const ssize_t size = recvfrom(asker->watch.fd, frame, sizeof frame, 0,
                                      (struct sockaddr *)&device, &device_size);
        if (size < 0)
            break;

        ReceivedAnswer received = {
            .device_index = device.sll_ifindex,
            .is_outgoing = device.sll_pkttype == PACKET_OUTGOING,
        };
        if (answer_read(frame, size, &received.answer))
            asker->on_answer(&received, asker->data);
    }
}

static void close_socket(void *data)
{
    FrameAsker *asker = data;
    workers_close_watch(asker->workers, &asker->watch);
}

FrameAsker *frame_asker_new(Loop *loop, Workers *workers, ReceivedAnswerFunc on_answer, void *data)
{
    FrameAsker *asker = g_new(FrameAsker, 1);

    *asker = (FrameAsker){ workers, on_answer, .data = data };
    watch_init(&asker->watch, loop, on_readable, asker);
    timer_init(&asker->idle, loop, close_socket, asker);
    return asker;
}

void frame_asker_free(FrameAsker *asker)
{
    close_socket(asker);
    timer_stop(&asker->idle);
    g_free(asker);
}

/* The socket is bound to all devices. It takes ETH_P_ALL, since only that sees a frame before a
 * bridge takes it. */
bool frame_asker_open(FrameAsker *asker)
{
    const struct sockaddr_ll all = { .sll_family = AF_PACKET, .sll_protocol = g_htons(ETH_P_ALL) };

    if (asker->watch.fd >= 0 || asker->is_forbidden)
        return !asker->is_forbidden;

    const int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0) {
        asker->is_forbidden = errno != EMFILE && errno != ENFILE;
        return false;
    }
    if (!filter_attach_for_answers(fd) || bind(fd, (const struct sockaddr *)&all, sizeof all) < 0) {
        close(fd);
        return false;
    }
    watch_start(&asker->watch, fd, G_IO_IN);
    timer_start(&asker->idle, SECONDS(IDLE_LIFE_S));
    return true;
}

/* A frame that cannot be sent is like one that is lost: the question will be asked again. */
static void send_frame(const FrameAsker *asker, int device_index, GByteArray *frame)
{
    const struct sockaddr_ll device = { .sll_family = AF_PACKET, .sll_ifindex = device_index };

    sendto(asker->watch.fd, frame->data, frame->len, 0, (const struct sockaddr *)&device,
           sizeof device);
    g_byte_array_unref(frame);
}

AskedBy frame_asker_ask(FrameAsker *asker, const Question *question, int device_index,
                        const VlanTags *tags, const QuestionSender *own)
{
    const bool is_ipv4 = question->address.family == FAMILY_IPV4;
    const QuestionSender anonymous = question_anonymous_sender(question, question->serial % 2);
    const QuestionSender *sender = own && is_ipv4 ? own : &anonymous;

    /* The echo request goes first, so that a proxy's "time exceeded" arrives before its ARP
     * reply. */
    if (question->with_datagram && is_ipv4)
        send_frame(asker, device_index, question_echo_frame(question, sender, tags));
    send_frame(asker, device_index, question_frame(question, sender, tags));

    timer_start(&asker->idle, SECONDS(IDLE_LIFE_S));
    return sender == own ? ASKED_BY_FRAME : ASKED_ANONYMOUSLY;
}
