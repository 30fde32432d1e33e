<?xml version="1.0"?>
<!-- The defaults are local mode, but `hadoop fs` insists on this file. -->
<configuration/>
