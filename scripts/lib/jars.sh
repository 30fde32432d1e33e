# shellcheck shell=bash
# Apache's jars, fetched once with Maven.

# shellcheck disable=SC2154 # $root, $target and $scratch are set by common.sh

# Sets $java, $java_options and $jars, the folder that holds the jars of $WC_HADOOP_VERSION.
find_jars() {
  local version=${WC_HADOOP_VERSION:-3.5.0}
  [[ $version =~ ^[0-9.]+$ ]] || die "WC_HADOOP_VERSION must be a version such as 3.3.5"
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  need "$java" "a JDK, 17 or later (Debian: apt-get install default-jdk-headless)"
  jars=$target/hadoop/$version
  # An archive of the loaded classes halves the start-up time. A JVM that cannot use it goes on.
  java_options=(-XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -XX:-UsePerfData
    --add-opens=java.base/java.lang=ALL-UNNAMED "-Dhadoop.tmp.dir=$scratch" "-Djava.io.tmpdir=$scratch")
  [[ -d $jars ]] || fetch_jars "$version"
  java_options+=("-XX:SharedArchiveFile=$jars/classes.jsa")
}

fetch_jars() {
  need mvn "Maven (Debian: apt-get install maven)"
  note "fetching Hadoop $1 with Maven; this is done once"
  # Streaming and the examples of 3.4.2 run on 3.5.0, and are the newest that were tried.
  local tools=${1/#3.5.0/3.4.2} new=$scratch/jars
  mvn -q -B -f "$root/scripts/lib/pom.xml" "-Dhadoop.version=$1" "-Dtools.version=$tools" \
    dependency:copy-dependencies "-DoutputDirectory=$new" </dev/null >"$scratch/mvn.log" 2>&1 ||
    { tail -n 20 "$scratch/mvn.log" >&2 && die "cannot fetch Hadoop $1"; }
  # The test jars hold settings that would hide ours, but HDFS's daemons need the web pages in one.
  mkdir "$new/daemons"
  mv "$new"/hadoop-hdfs-*-tests.jar "$new/daemons"
  rm "$new"/*-tests.jar
  # Renamed in one step, so that a run at the same time sees all of the jars or none.
  mkdir -p "$jars.$$"
  mv "$new"/* "$jars.$$"
  [[ -d $jars ]] && rm -r "$jars.$$" && return
  mv "$jars.$$" "$jars"
  archive_classes
}

archive_classes() {
  echo word >"$scratch/word"
  if "$java" "${java_options[@]}" "-XX:ArchiveClassesAtExit=$scratch/classes.jsa" -cp "$jars/*" \
    "-Dlog4j.configuration=file:$root/scripts/lib/conf/log4j.properties" \
    org.apache.hadoop.streaming.HadoopStreaming -D "mapreduce.jobtracker.staging.root.dir=$scratch" \
    -input "$scratch/word" -output "$scratch/out" -mapper /bin/cat -reducer /bin/cat \
    </dev/null >/dev/null 2>&1 && [[ -f $scratch/classes.jsa ]]; then
    mv "$scratch/classes.jsa" "$jars/classes.$$" && mv "$jars/classes.$$" "$jars/classes.jsa"
  fi
}
