// Linked into the static Linux binary.
//
// Even a static glibc loads the plugins that the machine's nsswitch.conf names, such as myhostname or compat. They need
// that machine's glibc, and fail or crash beside ours. So use only what glibc has built in since 2.34: /etc/hosts, DNS and
// /etc/passwd.

#include <nss.h>

#if !__GLIBC_PREREQ(2, 34)
#error "a static binary needs glibc 2.34 or later to resolve names"
#endif

__attribute__((constructor)) static void use_built_in_lookups(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
}
