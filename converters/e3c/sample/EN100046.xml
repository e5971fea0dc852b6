<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="3"/>
<seg:Token xmi:id="3" sofa="1" begin="4" end="9"/>
<seg:Token xmi:id="4" sofa="1" begin="10" end="16"/>
<seg:Token xmi:id="5" sofa="1" begin="17" end="20"/>
<seg:Token xmi:id="6" sofa="1" begin="21" end="25"/>
<seg:Token xmi:id="7" sofa="1" begin="25" end="26"/>
<seg:Token xmi:id="8" sofa="1" begin="28" end="31"/>
<seg:Token xmi:id="9" sofa="1" begin="32" end="34"/>
<seg:Token xmi:id="10" sofa="1" begin="35" end="37"/>
<seg:Token xmi:id="11" sofa="1" begin="38" end="42"/>
<seg:Token xmi:id="12" sofa="1" begin="43" end="45"/>
<seg:Token xmi:id="13" sofa="1" begin="46" end="48"/>
<seg:Token xmi:id="14" sofa="1" begin="49" end="55"/>
<seg:Token xmi:id="15" sofa="1" begin="55" end="56"/>
<seg:Sentence xmi:id="16" sofa="1" begin="0" end="26"/>
<seg:Sentence xmi:id="17" sofa="1" begin="28" end="56"/>
<custom:EVENT xmi:id="18" sofa="1" begin="10" end="16" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="19" sofa="1" begin="21" end="25" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="20" sofa="1" begin="49" end="55" polarity="POS" contextualModality="HYPOTHETICAL-IF" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="The baker denied any pain.&#13;&#10;She is to call if it swells."/>
</xmi:XMI>
