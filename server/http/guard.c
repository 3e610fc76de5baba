#include "http/guard.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_loopback_four(struct in_addr address) {
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool guard_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return is_loopback_four(((const struct sockaddr_in *)address)->sin_addr);
    return address->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

// Any port will do, because a tunnel may change it. A name is never resolved: DNS is the attacker's to answer.
static bool is_loopback_host(const char *host) {
    bool bracketed = *host == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    const char *port = host + bracketed + length;
    char name[INET6_ADDRSTRLEN];
    if (length >= sizeof name || (bracketed && *port++ != ']'))
        return false;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    memcpy(name, host + bracketed, length);
    name[length] = '\0';
    struct in_addr four;
    struct in6_addr six;
    if (bracketed)
        return inet_pton(AF_INET6, name, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six);
    return strcasecmp(name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &four) == 1 && is_loopback_four(four));
}

bool guard_is_listed(const char *allowed, const char *origin) {
    while (origin && allowed && *(allowed += strspn(allowed, ", "))) {
        size_t length = strcspn(allowed, ", "), significant = length - (allowed[length - 1] == '/');
        if (strlen(origin) == significant && strncasecmp(allowed, origin, significant) == 0)
            return true;
        allowed += length;
    }
    return false;
}

size_t guard_scheme_length(const char *origin) {
    return strncasecmp(origin, "http://", 7) == 0 ? 7 : strncasecmp(origin, "https://", 8) == 0 ? 8 : 0;
}

// Either scheme, because a proxy may add TLS.
static bool is_own_origin(const guard_request *asked) {
    size_t scheme = guard_scheme_length(asked->origin);
    return asked->host && scheme > 0 && strcasecmp(asked->origin + scheme, asked->host) == 0;
}

bool guard_admit(const guard_request *asked, const char *allowed, problem *fault) {
    if (asked->host && !asked->is_any_host && !is_loopback_host(asked->host))
        return problem_set(
            fault, PROBLEM_FORBIDDEN,
            "The Host header is not loopback's. Call the server as localhost, 127.0.0.1 or [::1].");
    if (guard_is_listed(allowed, asked->origin))
        return true;
    bool is_cross_site = asked->fetch_site && strcasecmp(asked->fetch_site, "cross-site") == 0 &&
                         strncmp(asked->path, "/v1/", 4) == 0;
    if (is_cross_site || (asked->origin && !is_own_origin(asked)))
        return problem_set(
            fault, PROBLEM_FORBIDDEN,
            "The request comes from another site. To allow that site, name it in --allow-origin.");
    return true;
}
