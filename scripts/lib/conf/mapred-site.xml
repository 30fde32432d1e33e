<?xml version="1.0"?>
<configuration>
  <!-- The default is shared by all users of the machine and never cleaned. -->
  <property>
    <name>mapreduce.jobtracker.staging.root.dir</name>
    <value>${hadoop.tmp.dir}/staging</value>
  </property>
</configuration>
