<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="10"/>
<seg:Token xmi:id="3" sofa="1" begin="11" end="17"/>
<seg:Token xmi:id="4" sofa="1" begin="18" end="22"/>
<seg:Token xmi:id="5" sofa="1" begin="22" end="23"/>
<seg:Token xmi:id="6" sofa="1" begin="24" end="32"/>
<seg:Token xmi:id="7" sofa="1" begin="33" end="37"/>
<seg:Token xmi:id="8" sofa="1" begin="37" end="38"/>
<seg:Sentence xmi:id="9" sofa="1" begin="0" end="38"/>
<custom:EVENT xmi:id="10" sofa="1" begin="11" end="17" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="11" sofa="1" begin="24" end="32" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Lorezainak eztula zuen, sukarrik gabe."/>
</xmi:XMI>
