# shellcheck shell=bash
# A Kerberos realm for the test cluster, inside its namespace.
# shellcheck disable=SC2154 # shares variables with cluster

realm=WORDCOUNT.TEST

need_kerberos() {
  local tool
  for tool in krb5kdc kadmin.local kinit; do
    PATH=$PATH:/usr/sbin need "$tool" "MIT Kerberos (Debian: apt-get install krb5-kdc krb5-admin-server krb5-user)"
  done
  [[ -f /etc/krb5.conf ]] || die "/etc/krb5.conf is missing; an empty file will do"
}

# Starts the KDC, writes $scratch/keytab, and gets a ticket for the commands that follow.
start_kerberos() {
  local PATH=$PATH:/usr/sbin principal
  cat >"$scratch/krb5.conf" <<END
[libdefaults]
default_realm = $realm
rdns = false
[realms]
$realm = {
  kdc = 127.0.0.1:88
  kdc_listen = 127.0.0.1:88
  kdc_tcp_listen = 127.0.0.1:88
  database_name = $scratch/principals
  key_stash_file = $scratch/stash
}
END
  # Only this namespace sees the mount, and there every JVM reads it, those in containers too.
  mount --bind "$scratch/krb5.conf" /etc/krb5.conf
  export KRB5_KDC_PROFILE=$scratch/krb5.conf KRB5CCNAME=FILE:$scratch/tickets
  {
    kdb5_util create -s -P "$RANDOM$RANDOM"
    for principal in root/localhost HTTP/localhost; do
      kadmin.local addprinc -randkey "$principal"
      kadmin.local ktadd -k "$scratch/keytab" "$principal"
    done
    krb5kdc
    kinit -kt "$scratch/keytab" root/localhost
  } &>"$scratch/logs/kerberos.log" || die "$(tail -n 20 "$scratch/logs/kerberos.log")"
}
