<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="3"/>
<seg:Token xmi:id="3" sofa="1" begin="4" end="16"/>
<seg:Token xmi:id="4" sofa="1" begin="17" end="20"/>
<seg:Token xmi:id="5" sofa="1" begin="21" end="26"/>
<seg:Token xmi:id="6" sofa="1" begin="26" end="27"/>
<seg:Token xmi:id="7" sofa="1" begin="29" end="32"/>
<seg:Token xmi:id="8" sofa="1" begin="33" end="42"/>
<seg:Token xmi:id="9" sofa="1" begin="43" end="46"/>
<seg:Token xmi:id="10" sofa="1" begin="47" end="55"/>
<seg:Token xmi:id="11" sofa="1" begin="55" end="56"/>
<seg:Sentence xmi:id="12" sofa="1" begin="0" end="27"/>
<seg:Sentence xmi:id="13" sofa="1" begin="29" end="56"/>
<custom:EVENT xmi:id="14" sofa="1" begin="4" end="16" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="15" sofa="1" begin="33" end="42" polarity="POS" contextualModality="HEDGED" docTimeRel="OVERLAP" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Une radiographie est faite.&#13;&#10;Une pneumonie est possible."/>
</xmi:XMI>
