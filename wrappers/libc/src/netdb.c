/* Look-ups of hosts, in the model's name service, and of services and protocols, in fixed tables. */
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <strings.h>

#include "descriptor.h"

enum { TCP = 1, UDP = 2 };

static const struct service {
  const char *name, *alias;
  int port, protocols;
} services[] = {
    {"echo", NULL, 7, TCP | UDP}, {"discard", "sink", 9, TCP | UDP}, {"daytime", NULL, 13, TCP | UDP}, {"qotd", "quote", 17, TCP},
    {"chargen", "source", 19, TCP | UDP}, {"ftp-data", NULL, 20, TCP}, {"ftp", NULL, 21, TCP}, {"ssh", NULL, 22, TCP},
    {"telnet", NULL, 23, TCP}, {"smtp", "mail", 25, TCP}, {"time", "timserver", 37, TCP | UDP}, {"whois", "nicname", 43, TCP},
    {"domain", NULL, 53, TCP | UDP}, {"bootps", NULL, 67, UDP}, {"bootpc", NULL, 68, UDP}, {"tftp", NULL, 69, UDP},
    {"gopher", NULL, 70, TCP}, {"finger", NULL, 79, TCP}, {"http", "www", 80, TCP}, {"pop3", "pop-3", 110, TCP},
    {"auth", "ident", 113, TCP}, {"nntp", "readnews", 119, TCP}, {"ntp", NULL, 123, UDP}, {"imap2", "imap", 143, TCP},
    {"snmp", NULL, 161, TCP | UDP}, {"ldap", NULL, 389, TCP | UDP}, {"https", NULL, 443, TCP | UDP}, {"exec", NULL, 512, TCP},
    {"login", NULL, 513, TCP}, {"shell", "cmd", 514, TCP}, {"syslog", NULL, 514, UDP}, {"printer", "spooler", 515, TCP},
    {"submission", NULL, 587, TCP}, {"rsync", NULL, 873, TCP}, {"imaps", NULL, 993, TCP}, {"pop3s", NULL, 995, TCP},
    {"socks", NULL, 1080, TCP}, {"ircd", NULL, 6667, TCP}, {"http-alt", "webcache", 8080, TCP},
};

/* find_service looks for a name, or else for a port. */
static const struct service *find_service(const char *name, int port, int protocols) {
  if (name) reads_string(name);
  for (const struct service *s = services; s < services + COUNT(services); s++)
    if (s->protocols & protocols && (name ? !strcmp(name, s->name) || (s->alias && !strcmp(name, s->alias)) : port == s->port)) return s;
  if (name) assume("only the best-known services have names");
  return NULL;
}

struct kept_service {
  struct servent entry;
  char *aliases[2];
};

static struct servent *service_entry(struct kept_service *kept, const char *name, int port, const char *protocol) {
  int protocols = !protocol ? TCP | UDP : (reads_string(protocol), !strcmp(protocol, "tcp")) ? TCP : !strcmp(protocol, "udp") ? UDP : 0;
  const struct service *s = find_service(name, port, protocols);
  if (!s) return NULL;
  struct servent entry = {(char *)s->name, kept->aliases, htons(s->port), s->protocols & protocols & TCP ? "tcp" : "udp"};
  return STORE(kept, ((struct kept_service){entry, {(char *)s->alias}})), &kept->entry;
}

struct servent *getservbyname(const char *name, const char *protocol) {
  static struct kept_service kept;
  return service_entry(&kept, name, 0, protocol);
}

struct servent *getservbyport(int port, const char *protocol) {
  static struct kept_service kept;
  return service_entry(&kept, NULL, ntohs(port), protocol);
}

static struct protoent *protocol_entry(const char *name, int number) {
  static char *aliases[][2] = {{"IP"}, {"ICMP"}, {"TCP"}, {"UDP"}, {"IPv6"}, {"IPv6-ICMP"}};
  static struct protoent known[] = {
      {"ip", aliases[0], 0}, {"icmp", aliases[1], 1}, {"tcp", aliases[2], 6}, {"udp", aliases[3], 17}, {"ipv6", aliases[4], 41}, {"ipv6-icmp", aliases[5], 58},
  };
  for (struct protoent *p = known; p < known + COUNT(known); p++)
    if (name ? !strcmp(name, p->p_name) || !strcmp(name, *p->p_aliases) : number == p->p_proto) return p;
  return NULL;
}

struct protoent *getprotobyname(const char *name) { return reads_string(name), protocol_entry(name, 0); }

struct protoent *getprotobynumber(int number) { return protocol_entry(NULL, number); }

/* No table is a file that could be kept open. */
void endhostent(void) {}
ALIAS(sethostent, endhostent);
ALIAS(setservent, endhostent);
ALIAS(endservent, endhostent);
ALIAS(setprotoent, endhostent);
ALIAS(endprotoent, endhostent);

struct ip {
  int family;
  union {
    struct in_addr v4;
    struct in6_addr v6;
  };
};

#define MOST_ADDRESSES 32

struct addresses {
  int count;
  struct ip at[MOST_ADDRESSES];
};

static bool parse_ip(const char *text, struct ip *ip) {
  *ip = (struct ip){.family = AF_INET};
  if (!strpbrk(text, " \t\n") && inet_aton(text, &ip->v4)) return true;
  return ip->family = AF_INET6, inet_pton(AF_INET6, text, &ip->v6) == 1;
}

static struct ip mapped(struct ip ip) {
  struct ip wide = {AF_INET6, .v6.s6_addr = {[10] = 0xff, 0xff}};
  return memcpy(&wide.v6.s6_addr[12], &ip.v4, sizeof ip.v4), wide;
}

static void add_address(struct addresses *list, struct ip ip, int family) {
  if (family != AF_UNSPEC && family != ip.family) return;
  if (list->count == MOST_ADDRESSES) refuse("a name has more than %d addresses", MOST_ADDRESSES);
  list->at[list->count++] = ip;
}

/* resolve lists the addresses of a name that is no number. */
static void resolve(const char *name, int family, struct addresses *list) {
  struct ip ip;
  if (family == AF_INET6 && !strcasecmp(name, "localhost")) return add_address(list, (struct ip){AF_INET6, .v6 = in6addr_loopback}, family);
  if (send_string(name), STATUS(look_up, false)) return assume("no host has a name but localhost, and those that the harness names");
  for (const char *text = (char *)vs_channel.data; text < (char *)vs_channel.data + vs_channel.length; text += strlen(text) + 1)
    if (parse_ip(text, &ip)) add_address(list, ip, family);
}

/* name_of stores the first name of an address, if it has one. */
static bool name_of(struct ip ip, char name[NI_MAXHOST]) {
  if (ip.family == AF_INET6 && IN6_IS_ADDR_LOOPBACK(&ip.v6)) return strcpy(name, "localhost");
  if (ip.family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&ip.v6)) ip = (struct ip){AF_INET, .v4 = {ip.v6.s6_addr32[3]}};
  if (send_string(inet_ntop(ip.family, &ip.v6, name, NI_MAXHOST)), STATUS(look_up, true)) return false;
  return snprintf(name, NI_MAXHOST, "%.*s", NI_MAXHOST - 1, vs_channel.data), true;
}

static int addresses_for(const char *name, const struct addrinfo *hints, struct addresses *list) {
  int family = hints->ai_family;
  bool maps = family == AF_INET6 && hints->ai_flags & AI_V4MAPPED;
  struct ip ip;
  if (!name && hints->ai_flags & AI_PASSIVE) {
    add_address(list, (struct ip){.family = AF_INET}, family);
    add_address(list, (struct ip){.family = AF_INET6}, family);
  } else if (!name) {
    add_address(list, (struct ip){AF_INET6, .v6 = in6addr_loopback}, family);
    add_address(list, (struct ip){AF_INET, .v4 = {htonl(INADDR_LOOPBACK)}}, family);
  } else if (reads_string(name), parse_ip(name, &ip)) {
    add_address(list, maps && ip.family == AF_INET ? mapped(ip) : ip, family);
    if (list->count == 0) return EAI_ADDRFAMILY;
  } else if (strchr(name, '%')) {
    refuse("getaddrinfo with a scope, as in %s, is not modelled", name);
  } else if (!(hints->ai_flags & AI_NUMERICHOST)) {
    resolve(name, family, list);
    if (maps && (list->count == 0 || hints->ai_flags & AI_ALL)) {
      int first = list->count;
      for (resolve(name, AF_INET, list); first < list->count; first++) list->at[first] = mapped(list->at[first]);
    }
  }
  return list->count ? 0 : EAI_NONAME;
}

static const struct kind {
  int type, protocol, bit;
} kinds[] = {{SOCK_STREAM, IPPROTO_TCP, TCP}, {SOCK_DGRAM, IPPROTO_UDP, UDP}, {SOCK_RAW, 0, 0}};

/* ports_for gives the service's port for each of the kinds, or -1 where there is to be no result. */
static int ports_for(const char *service, const struct addrinfo *hints, int ports[COUNT(kinds)]) {
  char *end = "";
  unsigned long number = service ? (reads_string(service), strtoul(service, &end, 10)) : 0;
  if (*end && hints->ai_flags & AI_NUMERICSERV) return EAI_NONAME;
  int error = EAI_SOCKTYPE;
  for (size_t i = 0; i < COUNT(kinds); i++) ports[i] = -1;
  for (size_t i = 0; i < COUNT(kinds); i++) {
    const struct kind *k = &kinds[i];
    if ((hints->ai_socktype && hints->ai_socktype != k->type) || (hints->ai_protocol && k->protocol && hints->ai_protocol != k->protocol)) continue;
    bool chosen = hints->ai_socktype || hints->ai_protocol;
    const struct service *known = *end && k->bit ? find_service(service, 0, k->bit) : NULL;
    if (*end ? known != NULL : (int)number >= 0 && !(chosen && service && !k->bit)) ports[i] = known ? known->port : (uint16_t)number, error = 0;
    else if (error) error = EAI_SERVICE;
    if (chosen) break;
  }
  return error;
}

static struct addrinfo *new_result(struct ip ip, int port, const struct kind *kind, const struct addrinfo *hints) {
  size_t size = ip.family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
  struct addrinfo *result = allocate(sizeof *result + size, 1);
  *result = (struct addrinfo){hints->ai_flags, ip.family, kind->type, kind->protocol ?: hints->ai_protocol, size, (void *)(result + 1), NULL, NULL};
  if (ip.family == AF_INET) *(struct sockaddr_in *)(result + 1) = (struct sockaddr_in){AF_INET, htons(port), .sin_addr = ip.v4};
  else *(struct sockaddr_in6 *)(result + 1) = (struct sockaddr_in6){AF_INET6, htons(port), .sin6_addr = ip.v6};
  return result;
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *given, struct addrinfo **results) {
  static const struct constant names[] = {CONSTANT(AI_IDN), CONSTANT(AI_CANONIDN), {}};
  const int known = AI_PASSIVE | AI_CANONNAME | AI_NUMERICHOST | AI_NUMERICSERV | AI_V4MAPPED | AI_ALL | AI_ADDRCONFIG;
  struct addrinfo hints = given ? LOAD(given) : (struct addrinfo){.ai_flags = AI_V4MAPPED | AI_ADDRCONFIG};
  if (name && !strcmp(name, "*")) name = NULL;
  if (!name && !service) return EAI_NONAME;
  refuse_any_flag("getaddrinfo", hints.ai_flags & (AI_IDN | AI_CANONIDN), names);
  if (hints.ai_flags & ~known || (hints.ai_flags & AI_CANONNAME && !name)) return EAI_BADFLAGS;
  if (hints.ai_family != AF_UNSPEC && hints.ai_family != AF_INET && hints.ai_family != AF_INET6) return EAI_FAMILY;
  struct addresses list = {0};
  int ports[COUNT(kinds)], error = ports_for(service, &hints, ports) ?: addresses_for(name, &hints, &list);
  if (error) return error;
  if (lacks_memory("getaddrinfo", 0)) return EAI_MEMORY;
  struct addrinfo *first = NULL, **next = &first;
  for (int i = 0; i < list.count; i++)
    for (size_t k = 0; k < COUNT(kinds); k++)
      if (ports[k] >= 0) *next = new_result(list.at[i], ports[k], &kinds[k], &hints), next = &(*next)->ai_next;
  if (hints.ai_flags & AI_CANONNAME) first->ai_canonname = strcpy(allocate(strlen(name) + 1, 1), name);
  return STORE(results, first), 0;
}

void freeaddrinfo(struct addrinfo *results) {
  while (results) {
    struct addrinfo result = LOAD(results);
    if (result.ai_canonname) release(result.ai_canonname);
    release(results), results = result.ai_next;
  }
}

static int store_text(char *to, size_t room, const char *text) { return strlen(text) < room ? write_memory(to, text, strlen(text) + 1), 0 : EAI_OVERFLOW; }

int getnameinfo(const struct sockaddr *address, socklen_t length, char *host, socklen_t host_room, char *service, socklen_t service_room, int flags) {
  static const struct constant names[] = {CONSTANT(NI_IDN), {}};
  union {
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } own = {0};
  refuse_any_flag("getnameinfo", flags & NI_IDN, names);
  if (flags & ~(NI_NUMERICHOST | NI_NUMERICSERV | NI_NOFQDN | NI_NAMEREQD | NI_DGRAM)) return EAI_BADFLAGS;
  if (!address) return EAI_FAMILY;
  read_memory(&own, address, length < sizeof own ? length : sizeof own);
  struct ip ip = {.family = own.v4.sin_family};
  if (ip.family == AF_UNIX) refuse("getnameinfo with AF_UNIX is not modelled");
  else if (ip.family == AF_INET && length >= sizeof own.v4) ip.v4 = own.v4.sin_addr;
  else if (ip.family == AF_INET6 && length >= sizeof own.v6) ip.v6 = own.v6.sin6_addr;
  else return EAI_FAMILY;
  if (flags & NI_NAMEREQD && !host && !service) return EAI_NONAME;

  char text[NI_MAXHOST];
  if (host && host_room) {
    if (flags & NI_NUMERICHOST || !name_of(ip, text)) {
      if (flags & NI_NAMEREQD) return EAI_NONAME;
      inet_ntop(ip.family, &ip.v6, text, sizeof text);
    }
    if (store_text(host, host_room, text)) return EAI_OVERFLOW;
  }
  if (!service || !service_room) return 0;
  int port = ntohs(own.v4.sin_port);
  const struct service *known = flags & NI_NUMERICSERV ? NULL : find_service(NULL, port, flags & NI_DGRAM ? UDP : TCP);
  return snprintf(text, sizeof text, "%d", port), store_text(service, service_room, known ? known->name : text);
}

int *__h_errno_location(void) { return &self()->host_error; }

void herror(const char *prefix) { dprintf(2, "%s%s%s\n", prefix ?: "", prefix && *prefix ? ": " : "", hstrerror(h_errno)); }

/* A host is what a look-up of the old kind has found. It has no addresses if that failed. */
struct host {
  char name[NI_MAXHOST];
  struct addresses list;
};

static void host_by_name(const char *name, int family, struct host *host) {
  struct ip ip;
  host->list.count = 0;
  snprintf(host->name, sizeof host->name, "%.*s", (int)reads_string(name), name);
  if (parse_ip(name, &ip)) add_address(&host->list, ip, family);
  else resolve(name, family, &host->list);
}

static void host_by_address(const void *address, socklen_t length, int family, struct host *host) {
  struct ip ip = {.family = family};
  host->list.count = 0;
  if (family == AF_INET ? length < sizeof ip.v4 : family != AF_INET6 || length != sizeof ip.v6) return;
  read_memory(&ip.v6, address, family == AF_INET ? sizeof ip.v4 : sizeof ip.v6);
  if (name_of(ip, host->name)) add_address(&host->list, ip, family);
}

/* store_host lays a host out in a buffer, and concludes as the _r functions do. */
static int store_host(const struct host *host, struct hostent *entry, char *buffer, size_t room, struct hostent **result, int *error) {
  int count = host->list.count;
  if (STORE(result, NULL), count == 0) return STORE(error, HOST_NOT_FOUND), 0;
  int family = host->list.at->family, size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
  char **pointers = (char **)(buffer + -(uintptr_t)buffer % sizeof(char *)), *next = (char *)(pointers + count + 1);
  size_t needed = next - buffer + count * size + strlen(host->name) + 1;
  if (needed > room) return STORE(error, NETDB_INTERNAL), errno = ERANGE;
  touch(buffer, needed, VS_WRITES);
  for (int i = 0; i < count; i++, next += size) pointers[i] = memcpy(next, &host->list.at[i].v6, size);
  pointers[count] = NULL;
  STORE(entry, ((struct hostent){strcpy(next, host->name), pointers + count, family, size, pointers}));
  return STORE(result, entry), 0;
}

int gethostbyname2_r(const char *name, int family, struct hostent *entry, char *buffer, size_t room, struct hostent **result, int *error) {
  struct host host;
  return host_by_name(name, family, &host), store_host(&host, entry, buffer, room, result, error);
}

int gethostbyname_r(const char *name, struct hostent *entry, char *buffer, size_t room, struct hostent **result, int *error) {
  return gethostbyname2_r(name, AF_INET, entry, buffer, room, result, error);
}

int gethostbyaddr_r(const void *address, socklen_t length, int family, struct hostent *entry, char *buffer, size_t room, struct hostent **result, int *error) {
  struct host host;
  return host_by_address(address, length, family, &host), store_host(&host, entry, buffer, room, result, error);
}

/* Each of the plain functions has one result, which its next call overwrites. */
struct kept_host {
  struct hostent entry;
  char buffer[2 * sizeof(struct host)];
};

struct hostent *gethostbyname2(const char *name, int family) {
  static struct kept_host kept;
  struct hostent *result;
  return gethostbyname2_r(name, family, &kept.entry, kept.buffer, sizeof kept.buffer, &result, &h_errno), result;
}

struct hostent *gethostbyname(const char *name) { return gethostbyname2(name, AF_INET); }

struct hostent *gethostbyaddr(const void *address, socklen_t length, int family) {
  static struct kept_host kept;
  struct hostent *result;
  return gethostbyaddr_r(address, length, family, &kept.entry, kept.buffer, sizeof kept.buffer, &result, &h_errno), result;
}
