# shellcheck shell=bash
# The settings of the test cluster. All else is Hadoop's default.
# shellcheck disable=SC2154 # shares variables with cluster

# site FILE NAME=VALUE...: adds the settings to the file. A later value wins over an earlier one.
site() {
  local file=$1 setting
  shift
  [[ -f $file ]] || printf '<configuration>\n</configuration>\n' >"$file"
  sed -i '$d' "$file"
  for setting; do
    echo "<property><name>${setting%%=*}</name><value><![CDATA[${setting#*=}]]></value></property>"
  done >>"$file"
  echo '</configuration>' >>"$file"
}

# write_cluster_conf CONF_DIR CLASSPATH
write_cluster_conf() {
  # Older lines need the first on Java 17. Without the second, a killed JVM leaves a file in /tmp.
  local java_flags='--add-opens=java.base/java.lang=ALL-UNNAMED -XX:-UsePerfData'
  site "$1/core-site.xml" fs.defaultFS=hdfs://127.0.0.1:8020
  site "$1/hdfs-site.xml" dfs.replication=1 dfs.namenode.fs-limits.min-block-size=1024 \
    dfs.{namenode.http-address,datanode.{address,ipc.address,http.address}}=127.0.0.1:0
  # With resource.memory.enforced on, the limit is left to cgroups, which are not set up here, and
  # so is not enforced. The JVM alone would fail the check of virtual memory. A task can end between two
  # of the usual checks, which are 3 s apart.
  site "$1/yarn-site.xml" \
    yarn.{resourcemanager,nodemanager}.hostname=127.0.0.1 \
    yarn.nodemanager.aux-services=mapreduce_shuffle \
    "yarn.application.classpath=$2" \
    yarn.nodemanager.resource.memory.enforced=false \
    yarn.nodemanager.vmem-check-enabled=false \
    yarn.nodemanager.container-monitor.interval-ms=500 \
    yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage=100 \
    "yarn.node-attribute.fs-store.root-dir=file://$1/node-attributes" \
    yarn.log-aggregation-enable=true
  # A job in the queue "full" waits for ever.
  site "$1/capacity-scheduler.xml" \
    yarn.scheduler.capacity.root.queues=default,full \
    yarn.scheduler.capacity.root.default.capacity=100 \
    yarn.scheduler.capacity.root.full.{capacity=0,maximum-capacity=0,maximum-applications=10} \
    yarn.scheduler.capacity.maximum-am-resource-percent=0.5
  site "$1/mapred-site.xml" \
    mapreduce.framework.name=yarn \
    "mapreduce.application.classpath=$2" \
    mapreduce.jobhistory.address=127.0.0.1:10020 \
    {yarn.app.mapreduce.am.admin-command-opts,mapreduce.admin.{map,reduce}.child.java.opts}="$java_flags"
}

# add_nodes_conf CONF_DIR: lets the cluster outlive one of its nodes, and notice that soon.
add_nodes_conf() {
  site "$1/hdfs-site.xml" dfs.replication=2 dfs.client.block.write.replace-datanode-on-failure.policy=NEVER
  # Nodes this small make a job's tasks spread over them.
  site "$1/yarn-site.xml" yarn.nodemanager.resource.memory-mb=4096 yarn.scheduler.minimum-allocation-mb=512 \
    yarn.{nm,am}.liveness-monitor.expiry-interval-ms=15000 yarn.client.nodemanager-connect.{max-wait-ms=5000,retry-interval-ms=1000}
}

# write_node_conf CONF_DIR NUMBER: node N has the address 127.0.0.N+1, and keeps its files in CONF_DIR.
write_node_conf() {
  local host=127.0.0.$(($2 + 1))
  cp -R "$HADOOP_CONF_DIR" "$1"
  site "$1/hdfs-site.xml" "dfs.datanode.hostname=$host" "dfs.datanode.data.dir=$1/data"
  site "$1/yarn-site.xml" "yarn.nodemanager.hostname=$host" "yarn.nodemanager.address=$host:8041" \
    "yarn.nodemanager.local-dirs=$1/local" "yarn.nodemanager.log-dirs=$1/logs"
  site "$1/mapred-site.xml" "mapreduce.shuffle.port=$((13562 + $2))"
}

# add_kerberos_conf CONF_DIR: every daemon runs as the one principal in $scratch/keytab.
add_kerberos_conf() {
  local principal=root/localhost@$realm keytab=$scratch/keytab
  site "$1/core-site.xml" hadoop.security.authentication=kerberos
  site "$1/hdfs-site.xml" dfs.{namenode,datanode}.{"kerberos.principal=$principal","keytab.file=$keytab"} \
    dfs.web.authentication.kerberos.{"principal=HTTP/localhost@$realm","keytab=$keytab"} \
    dfs.block.access.token.enable=true ignore.secure.ports.for.testing=true
  # Secured log aggregation needs Hadoop's native library, and without it ends the NodeManager.
  site "$1/yarn-site.xml" yarn.{resourcemanager,nodemanager}.{"principal=$principal","keytab=$keytab"} \
    yarn.log-aggregation-enable=false
  site "$1/mapred-site.xml" mapreduce.jobhistory.{"principal=$principal","keytab=$keytab"}
}

# write_second_hdfs_conf CONF_DIR
write_second_hdfs_conf() {
  cp -R "$HADOOP_CONF_DIR" "$1"
  site "$1/core-site.xml" fs.defaultFS=hdfs://127.0.0.1:8021
  site "$1/hdfs-site.xml" "dfs.namenode.name.dir=$1/names" "dfs.datanode.data.dir=$1/data"
}
