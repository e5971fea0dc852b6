<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="1"/>
<seg:Token xmi:id="3" sofa="1" begin="2" end="6"/>
<seg:Token xmi:id="4" sofa="1" begin="7" end="13"/>
<seg:Token xmi:id="5" sofa="1" begin="14" end="16"/>
<seg:Token xmi:id="6" sofa="1" begin="17" end="25"/>
<seg:Token xmi:id="7" sofa="1" begin="25" end="26"/>
<seg:Token xmi:id="8" sofa="1" begin="28" end="35"/>
<seg:Token xmi:id="9" sofa="1" begin="36" end="40"/>
<seg:Token xmi:id="10" sofa="1" begin="41" end="47"/>
<seg:Token xmi:id="11" sofa="1" begin="48" end="50"/>
<seg:Token xmi:id="12" sofa="1" begin="51" end="54"/>
<seg:Token xmi:id="13" sofa="1" begin="54" end="55"/>
<seg:Sentence xmi:id="14" sofa="1" begin="0" end="26"/>
<seg:Sentence xmi:id="15" sofa="1" begin="28" end="55"/>
<custom:EVENT xmi:id="16" sofa="1" begin="2" end="6" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="17" sofa="1" begin="7" end="13" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="18" sofa="1" begin="17" end="25" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="19" sofa="1" begin="28" end="35" polarity="POS" contextualModality="ACTUAL" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="A scan showed no fracture.&#13;&#10;Surgery will follow in May."/>
</xmi:XMI>
