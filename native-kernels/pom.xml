<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shakedown</groupId>
    <artifactId>shakedown</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>shakedown-native-kernels</artifactId>
  <description>All C code, and its JNA bindings</description>

  <properties>
    <!-- scripts/test sets this to -Werror. A user's newer compiler may have new warnings. -->
    <shakedown.strict/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.19.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>make</id>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <exec executable="make" failonerror="true">
                  <arg line="--silent --jobs=4 STRICT=${shakedown.strict} all"/>
                </exec>
                <!-- Otherwise JNA unpacks this at each start, perhaps onto a noexec mount. -->
                <condition property="jna.arch" value="x86-64" else="${os.arch}">
                  <os arch="amd64"/>
                </condition>
                <unzip src="${net.java.dev.jna:jna:jar}" dest="target/native">
                  <patternset includes="com/sun/jna/linux-${jna.arch}/libjnidispatch.so"/>
                  <mapper type="flatten"/>
                </unzip>
              </target>
            </configuration>
          </execution>
          <execution>
            <id>make-fixtures</id>
            <phase>test-compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <skip>${maven.test.skip}</skip>
              <target>
                <exec executable="make" failonerror="true">
                  <arg line="--silent --jobs=4 STRICT=${shakedown.strict} fixtures"/>
                </exec>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
