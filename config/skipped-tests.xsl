<?xml version="1.0" encoding="UTF-8"?>
<!-- Turns a report of Surefire or Failsafe into one line for each skipped test, with the reason. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text" encoding="UTF-8"/>

  <xsl:template match="/">
    <xsl:for-each select="//testcase[skipped]">
      <xsl:variable name="reason" select="substring-before(concat(skipped/@message, skipped, '&#10;'), '&#10;')"/>
      <xsl:value-of select="concat('Skipped ', @classname, ' ', @name, ': ', $reason, '&#10;')"/>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
