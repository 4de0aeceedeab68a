<?xml version="1.0" encoding="UTF-8"?>
<!--
  Lists a module's skipped tests in target/skipped-RUNNER.txt, and fails if there are any and CI is
  true. It reads the runner's reports, so it sees a skip of any kind and from any test engine.
-->
<project default="check">
  <property environment="env"/>

  <target name="check">
    <property name="reports" location="target/${runner}-reports"/>
    <property name="list" location="target/skipped-${runner}.txt"/>
    <delete file="${list}" quiet="true"/>

    <!-- Reports of earlier builds may still be in the folder. -->
    <fileset id="with-skips" dir="${reports}" includes="TEST-*.xml" erroronmissingdir="false">
      <date datetime="${build.start}" pattern="yyyy-MM-dd'T'HH:mm:ssX" when="after"/>
      <contains text="&lt;skipped"/>
    </fileset>
    <condition property="has-skips">
      <resourcecount refid="with-skips" when="greater" count="0"/>
    </condition>
    <antcall target="report" inheritrefs="true"/>
  </target>

  <target name="report" if="has-skips">
    <delete dir="${reports}/skipped" quiet="true"/>
    <xslt style="${ant.file}/../skipped-tests.xsl" destdir="${reports}/skipped" useimplicitfileset="false">
      <fileset refid="with-skips"/>
    </xslt>
    <concat destfile="${list}">
      <fileset dir="${reports}/skipped"/>
    </concat>
    <loadfile property="skipped" srcfile="${list}"/>
    <fail message="With CI=true, no test may be skipped.${line.separator}${skipped}">
      <condition>
        <equals arg1="${env.CI}" arg2="true"/>
      </condition>
    </fail>
    <echo message="${skipped}"/>
  </target>
</project>
