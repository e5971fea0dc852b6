<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="13"/>
<seg:Token xmi:id="4" sofa="1" begin="14" end="17"/>
<seg:Token xmi:id="5" sofa="1" begin="18" end="23"/>
<seg:Token xmi:id="6" sofa="1" begin="24" end="31"/>
<seg:Token xmi:id="7" sofa="1" begin="31" end="32"/>
<seg:Token xmi:id="8" sofa="1" begin="34" end="38"/>
<seg:Token xmi:id="9" sofa="1" begin="39" end="48"/>
<seg:Token xmi:id="10" sofa="1" begin="49" end="51"/>
<seg:Token xmi:id="11" sofa="1" begin="52" end="55"/>
<seg:Token xmi:id="12" sofa="1" begin="55" end="56"/>
<seg:Sentence xmi:id="13" sofa="1" begin="0" end="32"/>
<seg:Sentence xmi:id="14" sofa="1" begin="34" end="56"/>
<custom:EVENT xmi:id="15" sofa="1" begin="14" end="17" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="16" sofa="1" begin="24" end="31" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="17" sofa="1" begin="39" end="48" polarity="POS" contextualModality="ACTUAL" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="La boulangère nie toute douleur.&#13;&#10;Elle reviendra en mai."/>
</xmi:XMI>
