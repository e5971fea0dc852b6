<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="11"/>
<seg:Token xmi:id="4" sofa="1" begin="12" end="16"/>
<seg:Token xmi:id="5" sofa="1" begin="17" end="22"/>
<seg:Token xmi:id="6" sofa="1" begin="22" end="23"/>
<seg:Token xmi:id="7" sofa="1" begin="25" end="32"/>
<seg:Token xmi:id="8" sofa="1" begin="33" end="35"/>
<seg:Token xmi:id="9" sofa="1" begin="36" end="40"/>
<seg:Token xmi:id="10" sofa="1" begin="40" end="41"/>
<seg:Sentence xmi:id="11" sofa="1" begin="0" end="23"/>
<seg:Sentence xmi:id="12" sofa="1" begin="25" end="41"/>
<custom:EVENT xmi:id="13" sofa="1" begin="12" end="16" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="14" sofa="1" begin="17" end="22" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="15" sofa="1" begin="25" end="32" polarity="POS" contextualModality="ACTUAL" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="La panadera negó dolor.&#13;&#10;Volverá en mayo."/>
</xmi:XMI>
